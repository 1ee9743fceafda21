CREATE OR REPLACE FUNCTION latch.find_session(session_token text, session_id uuid)
RETURNS SETOF latch.session_result
LANGUAGE plpgsql STABLE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT s.id, a.id, a.email, s.methods
  FROM latch.sessions s JOIN latch.accounts a ON a.id = s.account_id
  WHERE (s.token_hash = latch._token_hash(session_token) OR s.id = session_id)
    AND s.expires_at > now() AND a.disabled_at IS NULL;
END
$$;

COMMENT ON FUNCTION latch.find_session(text, uuid) IS
  'The live session with this cookie token, or with this id from a verified access token. No row if it has ended.';
REVOKE ALL ON FUNCTION latch.find_session(text, uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.find_session(text, uuid) TO latch_server;
