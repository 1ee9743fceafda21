CREATE OR REPLACE FUNCTION latch.sign_in_with_totp(
  attempt uuid, pending_token text, step bigint, client_ip inet, user_agent text, presented_session text,
  device_tokens text[])
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT r.* FROM latch.try_totp(
    attempt, pending_token, step, client_ip, user_agent, presented_session, device_tokens) r
  WHERE r.outcome = 'signed_in';
END
$$;

COMMENT ON FUNCTION latch.sign_in_with_totp(uuid, text, bigint, inet, text, text, text[]) IS
  'Call when a code matched this time step: spends the step and the pending token, and opens a session. No row means '
  'the attempt has failed.';
REVOKE ALL ON FUNCTION latch.sign_in_with_totp(uuid, text, bigint, inet, text, text, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.sign_in_with_totp(uuid, text, bigint, inet, text, text, text[]) TO latch_server;
