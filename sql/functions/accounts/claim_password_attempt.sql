CREATE OR REPLACE FUNCTION latch.claim_password_attempt(email text, client_ip inet, device_tokens text[])
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_login text := latch.login_for(email);
BEGIN
  RETURN QUERY SELECT * FROM latch.claim_login_attempt(v_login, client_ip, latch.pick_device(v_login, device_tokens));
END
$$;

COMMENT ON FUNCTION latch.claim_password_attempt(text, inet, text[]) IS
  'claim_login_attempt for an account: under its stored email, or under the folded text if nobody matches.';
REVOKE ALL ON FUNCTION latch.claim_password_attempt(text, inet, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_password_attempt(text, inet, text[]) TO latch_server;
