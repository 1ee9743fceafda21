CREATE OR REPLACE FUNCTION latch.request_link(email text, signing_up boolean, client_ip inet)
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_typed text := btrim(email, E' \t\r\n');
  v_key text COLLATE "C" := latch._login_key(email);
  v_account latch.accounts;
  v_claim latch.claim_result;
BEGIN
  IF signing_up AND NOT latch._is_email(v_typed) THEN
    SELECT false, 'invalid', false, false, ''
    INTO v_claim.compare, v_claim.outcome, v_claim.latched, v_claim.known_device, v_claim.message;
    RETURN NEXT v_claim;
    RETURN;
  END IF;

  -- This attempt is never cleared, so the mail policy's pause limits how often an email can be mailed.
  SELECT * INTO v_claim FROM latch.claim_login_attempt(latch._login_for(email), client_ip, NULL, 'mail');
  SELECT * INTO v_account FROM latch.accounts a WHERE a.email_key = v_key;

  IF v_claim.compare AND v_key IS NOT NULL AND v_account.disabled_at IS NULL THEN
    IF v_account.id IS NOT NULL THEN
      -- Mail the stored address. The typed one may be a look-alike that belongs to someone else.
      PERFORM latch._queue_mail(CASE WHEN signing_up THEN 'already_registered' ELSE 'reset' END,
                               v_account.email, v_account.id, 'reset', NULL);
    ELSIF signing_up THEN
      PERFORM latch._queue_mail('sign_up', v_typed, NULL, 'sign_up', NULL);
    END IF;
  END IF;
  RETURN NEXT v_claim;
END
$$;

COMMENT ON FUNCTION latch.request_link(text, boolean, inet) IS
  'Counts a request for a sign-up or reset link under the mail policy, and queues the mail. The result is the same '
  'whoever the email belongs to.';
REVOKE ALL ON FUNCTION latch.request_link(text, boolean, inet) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.request_link(text, boolean, inet) TO latch_server;
