CREATE OR REPLACE FUNCTION latch.sign_in_with_passkey(
  challenge text, credential_id bytea, counter bigint, is_backed_up boolean, user_verified boolean, pending_token text,
  client_ip inet, user_agent text, presented_session text, device_tokens text[])
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT r.* FROM latch.try_passkey(
    challenge, credential_id, counter, is_backed_up, user_verified, pending_token,
    client_ip, user_agent, presented_session, device_tokens) r
  WHERE r.outcome IN ('signed_in', 'counter_went_back');
END
$$;

COMMENT ON FUNCTION latch.sign_in_with_passkey(text, bytea, bigint, boolean, boolean, text, inet, text, text, text[]) IS
  'Call when an assertion has verified against a taken challenge. A verified user is signed in; an unverified one '
  'needs a pending token. The outcome is signed_in or counter_went_back. No row means refused.';
REVOKE ALL ON FUNCTION latch.sign_in_with_passkey(text, bytea, bigint, boolean, boolean, text, inet, text, text, text[])
FROM PUBLIC;
GRANT EXECUTE ON FUNCTION
  latch.sign_in_with_passkey(text, bytea, bigint, boolean, boolean, text, inet, text, text, text[]) TO latch_server;
