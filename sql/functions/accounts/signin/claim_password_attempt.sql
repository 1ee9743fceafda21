CREATE OR REPLACE FUNCTION latch.claim_password_attempt(
  email text, client_ip inet, device_tokens text[], login_salt text DEFAULT '')
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_login text := latch._login_for(email, login_salt);
  v_claim latch.claim_result;
BEGIN
  SELECT * INTO v_claim FROM latch.claim_login_attempt(v_login, client_ip, latch._pick_device(v_login, device_tokens));
  PERFORM latch._tell_of_lock(v_claim, v_login);
  RETURN NEXT v_claim;
END
$$;

COMMENT ON FUNCTION latch.claim_password_attempt(text, inet, text[], text) IS
  'claim_login_attempt for an account: under its stored email, or under the folded text if nobody matches, so that '
  'the failures of known and unknown emails age alike. It queues the notice of a lock that it starts. Text '
  'that is no account''s and is not shaped like an email is kept only as a digest, made with login_salt: a secret '
  'that all servers share.';
REVOKE ALL ON FUNCTION latch.claim_password_attempt(text, inet, text[], text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_password_attempt(text, inet, text[], text) TO latch_server;
