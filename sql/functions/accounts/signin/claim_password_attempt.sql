CREATE OR REPLACE FUNCTION latch.claim_password_attempt(email text, client_ip inet, device_tokens text[])
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_login text := latch._login_for(email);
  v_claim latch.claim_result;
BEGIN
  SELECT * INTO v_claim FROM latch.claim_login_attempt(v_login, client_ip, latch._pick_device(v_login, device_tokens));
  IF v_claim.outcome = 'compare' THEN
    PERFORM latch._queue_lock_notice(v_claim.attempt);
  ELSIF v_claim.outcome = 'blocked' AND NOT v_claim.compare THEN
    -- Keep offering the unlock link while a block lasts, at most once a day, since waiting will not end it.
    PERFORM latch._queue_mail('lock_notice', a.email, a.id, 'unlock', '24 hours')
    FROM latch.accounts a WHERE a.email_key = latch._login_key(v_login) AND a.disabled_at IS NULL;
  END IF;
  RETURN NEXT v_claim;
END
$$;

COMMENT ON FUNCTION latch.claim_password_attempt(text, inet, text[]) IS
  'claim_login_attempt for an account: under its stored email, or under the folded text if nobody matches. It queues '
  'the notice of a lock that it starts.';
REVOKE ALL ON FUNCTION latch.claim_password_attempt(text, inet, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_password_attempt(text, inet, text[]) TO latch_server;
