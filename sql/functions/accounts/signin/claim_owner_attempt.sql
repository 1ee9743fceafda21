CREATE OR REPLACE FUNCTION latch.claim_owner_attempt(session_id uuid, client_ip inet, device_tokens text[])
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account uuid := latch._account_of_session(session_id);
  v_email text := (SELECT a.email FROM latch.accounts a WHERE a.id = v_account);
  v_device text := latch._pick_device(v_email, device_tokens);
  v_claim latch.claim_result;
BEGIN
  IF v_email IS NULL THEN
    RETURN;
  ELSIF v_device IS NULL THEN
    v_claim := latch._claim_for_owner('login', v_email, client_ip, skips_address => false);
  ELSE
    SELECT * INTO v_claim FROM latch.claim_login_attempt(v_email, client_ip, v_device);
  END IF;
  PERFORM latch._tell_of_lock(v_claim, v_email);
  -- The policy's own message is written for the sign-in form, where an email was typed too.
  v_claim.message := latch._fill_message(
    'That password was not accepted. After {attempts}, sign-in is paused for {pause}.',
    (latch._policy_named('login')).delays);
  RETURN NEXT v_claim;
END
$$;

COMMENT ON FUNCTION latch.claim_owner_attempt(uuid, inet, text[]) IS
  'claim_password_attempt for someone who is signed in, whom no siege refuses. A known device passes a ban. No row if '
  'the session has ended.';
REVOKE ALL ON FUNCTION latch.claim_owner_attempt(uuid, inet, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_owner_attempt(uuid, inet, text[]) TO latch_server;
