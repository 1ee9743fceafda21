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
  PERFORM latch._tell_of_lock(v_claim, v_login);
  RETURN NEXT v_claim;
END
$$;

COMMENT ON FUNCTION latch.claim_password_attempt(text, inet, text[]) IS
  'claim_login_attempt for an account: under its stored email, or under the folded text if nobody matches, so that '
  'the failures of known and unknown emails age alike. It queues the notice of a lock that it starts.';
REVOKE ALL ON FUNCTION latch.claim_password_attempt(text, inet, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_password_attempt(text, inet, text[]) TO latch_server;
