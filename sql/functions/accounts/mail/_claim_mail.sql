CREATE OR REPLACE FUNCTION latch._claim_mail(login text, client_ip inet, device_tokens text[], asker uuid DEFAULT NULL)
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  -- An account's known devices share one quota. Each reset makes a new device, so one each would be no limit.
  v_all_devices CONSTANT bigint := -1;
  v_rules latch.policies := latch._policy_named('mail');
  v_host inet := latch._plain_address(client_ip);
  v_rate latch.rate_check;
  v_claim latch.claim_result;
BEGIN
  IF asker IS NOT NULL THEN
    v_rate := latch._spend_quota(v_rules, v_rules.pair_limit, asker::text, v_host, v_all_devices, asker::text);
    IF v_rate.retry_at IS NOT NULL AND v_rules.enforced THEN
      SELECT false, 'rate_limited' INTO v_claim.compare, v_claim.outcome;
      RETURN latch._describe_claim(v_claim, v_rules, v_all_devices, v_rate);
    END IF;
    RETURN latch._claim_for_owner(v_rules.name, login, client_ip, skips_address => false);
  ELSIF latch._pick_device(login, device_tokens) IS NOT NULL THEN
    v_rate := latch._spend_quota(v_rules, v_rules.pair_limit, latch._login_key(login), v_host, v_all_devices, login);
    IF v_rate.retry_at IS NULL THEN
      v_claim := latch._claim_for_owner(v_rules.name, login, client_ip, skips_address => true);
      RETURN latch._describe_claim(v_claim, v_rules, v_all_devices, v_rate);
    END IF;
  END IF;
  SELECT * INTO v_claim FROM latch.claim_login_attempt(login, client_ip, NULL, v_rules.name);
  RETURN v_claim;
END
$$;

COMMENT ON FUNCTION latch._claim_mail(text, inet, text[], uuid) IS
  'Private. Counts a request for mail to a login against whoever asks. A known device of that login spends its '
  'account''s quota first, and meets its address''s quotas, a ban or a siege only after that. An account that asks for '
  'mail to another address has one quota for all that it names, and passes only a siege.';
REVOKE ALL ON FUNCTION latch._claim_mail(text, inet, text[], uuid) FROM PUBLIC;
