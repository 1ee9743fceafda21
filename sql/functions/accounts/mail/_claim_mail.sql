CREATE OR REPLACE FUNCTION latch._claim_mail(rules latch.policies, login text, client_ip inet, device_tokens text[])
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  -- An account's known devices share one quota. Each reset makes a new device, so one each would be no limit.
  v_all_devices CONSTANT bigint := -1;
  v_host inet := latch._plain_address(client_ip);
  v_rate latch.rate_check;
  v_claim latch.claim_result;
BEGIN
  IF latch._pick_device(login, device_tokens) IS NOT NULL THEN
    v_rate := latch._spend_quota(rules, rules.pair_limit, latch._login_key(login), v_host, v_all_devices, login);
    IF v_rate.retry_at IS NULL THEN
      v_claim := latch._claim_for_owner(rules.name, login, client_ip, skips_address => true);
      RETURN latch._describe_claim(v_claim, rules, v_all_devices, v_rate);
    END IF;
  END IF;
  SELECT * INTO v_claim FROM latch.claim_login_attempt(login, client_ip, NULL, rules.name);
  RETURN v_claim;
END
$$;

COMMENT ON FUNCTION latch._claim_mail(latch.policies, text, inet, text[]) IS
  'Private. Counts a request for mail. A device that the login policy knows spends its account''s quota first, and '
  'meets its address''s quotas, a ban or a siege only after that.';
REVOKE ALL ON FUNCTION latch._claim_mail(latch.policies, text, inet, text[]) FROM PUBLIC;
