CREATE OR REPLACE FUNCTION latch.list_sessions(account uuid)
RETURNS SETOF latch.listed_session_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY SELECT s.id, s.created_at, s.methods, s.client_ip, s.user_agent FROM latch.sessions s
  WHERE s.account_id = account AND s.expires_at > now() ORDER BY s.created_at DESC LIMIT 100;
END
$$;

COMMENT ON FUNCTION latch.list_sessions(uuid) IS
  'The newest 100 live sessions of an account.';
REVOKE ALL ON FUNCTION latch.list_sessions(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.list_sessions(uuid) TO latch_server;
