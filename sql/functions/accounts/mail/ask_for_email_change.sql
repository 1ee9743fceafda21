CREATE OR REPLACE FUNCTION latch.ask_for_email_change(
  session_id uuid, new_email text, client_ip inet, device_tokens text[])
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_all_devices CONSTANT bigint := -1;
  v_account latch.accounts := latch._spend_owner_proof(session_id);
  v_rules latch.policies := latch._policy_named('mail');
  v_typed text COLLATE "C" := btrim(new_email, E' \t\r\n');
  v_login text;
  v_key text COLLATE "C";
  v_holder latch.accounts;
  v_rate latch.rate_check;
  v_claim latch.claim_result;
BEGIN
  IF latch._can_be_mailed(v_typed) IS NOT TRUE OR v_typed = v_account.email THEN
    SELECT false, 'invalid' INTO v_claim.compare, v_claim.outcome;
    RETURN NEXT latch._describe_claim(v_claim, v_rules, 0, NULL);
    RETURN;
  END IF;

  -- The account has one quota for all the addresses that it names. Then the request counts as any other for mail.
  v_rate := latch._spend_quota(
    v_rules, v_rules.pair_limit, v_account.id::text, client_ip, v_all_devices, v_account.id::text);
  IF v_rate.retry_at IS NOT NULL AND v_rules.enforced THEN
    SELECT false, 'rate_limited' INTO v_claim.compare, v_claim.outcome;
    RETURN NEXT latch._describe_claim(v_claim, v_rules, v_all_devices, v_rate);
    RETURN;
  END IF;
  v_login := latch._login_for(v_typed);
  v_key := latch._login_key(v_login);
  v_claim := latch._claim_for_owner(
    v_rules.name, v_login, client_ip, skips_address => latch._pick_device(v_account.email, device_tokens) IS NOT NULL);
  RETURN NEXT v_claim;
  IF v_claim.outcome <> 'locked' AND NOT v_claim.compare THEN
    RETURN;
  END IF;

  -- Whatever the asker can see, such as the end of their last link, is settled before the address is looked up.
  PERFORM latch._tell_owner(v_account, 'email_change_asked');
  IF NOT latch._may_mail_link(v_rules, v_claim, v_key, 'email_change', false) THEN
    -- No new link will come, so one that went to this same address is kept.
    PERFORM latch._end_email_change(v_account.id) WHERE NOT EXISTS (
      SELECT FROM latch.mail m JOIN latch.links l ON l.id = m.id
      WHERE m.account_id = v_account.id AND l.purpose = 'email_change' AND m.recipient = v_typed);
    RETURN;
  END IF;
  PERFORM latch._end_email_change(v_account.id);

  SELECT * INTO v_holder FROM latch.accounts a WHERE a.email_key = v_key AND a.id <> v_account.id;
  IF NOT FOUND THEN
    PERFORM latch._queue_mail('email_change', v_typed, v_account.id, 'email_change', NULL, asked_for => true);
  ELSE
    -- Mail the stored address. The typed one may be a look-alike that belongs to someone else.
    PERFORM latch._queue_mail('email_taken', v_holder.email, v_holder.id, NULL, NULL, asked_for => true);
  END IF;
END
$$;

COMMENT ON FUNCTION latch.ask_for_email_change(uuid, text, inet, text[]) IS
  'Call after prove_owner: counts a request under the mail policy, and mails the new address a link in place of the '
  'last. The result is the same whoever has that email; the outcome is invalid if it is no address, or the present '
  'one. An account may ask pair_limit times a window, whatever addresses it names. The link is ended by a newer '
  'request, a new password, force_reset, reset_factors or disable_account, and by its address getting an account.';
REVOKE ALL ON FUNCTION latch.ask_for_email_change(uuid, text, inet, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.ask_for_email_change(uuid, text, inet, text[]) TO latch_server;
