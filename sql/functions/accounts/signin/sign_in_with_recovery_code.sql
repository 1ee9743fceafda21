CREATE OR REPLACE FUNCTION latch.sign_in_with_recovery_code(
  attempt uuid, pending_token text, typed_hash bytea, client_ip inet, user_agent text, presented_session text,
  device_tokens text[])
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT r.* FROM latch.try_recovery_code(
    attempt, pending_token, typed_hash, client_ip, user_agent, presented_session, device_tokens) r
  WHERE r.outcome = 'signed_in';
END
$$;

COMMENT ON FUNCTION latch.sign_in_with_recovery_code(uuid, text, bytea, inet, text, text, text[]) IS
  'Spends the recovery code with this hash and the pending token, reopens TOTP, and opens a session. No row means the '
  'attempt has failed.';
REVOKE ALL ON FUNCTION latch.sign_in_with_recovery_code(uuid, text, bytea, inet, text, text, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.sign_in_with_recovery_code(uuid, text, bytea, inet, text, text, text[]) TO latch_server;
