CREATE OR REPLACE FUNCTION latch.list_sessions(account uuid)
RETURNS SETOF latch.listed_session_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules_since timestamptz := (SELECT c.rules_since FROM latch.session_cutoffs c);
BEGIN
  -- A sign-in is a use. For a session older than the rules, later uses may have gone unrecorded.
  RETURN QUERY
  SELECT s.id, s.created_at, s.methods, s.client_ip, s.user_agent,
         coalesce(s.last_used_at, CASE WHEN s.created_at > v_rules_since THEN s.created_at END)
  FROM latch._newest_sessions(account, NULL) s WHERE latch._session_is_live(s)
  ORDER BY s.created_at DESC LIMIT (SELECT greatest(r.max_sessions, 100) FROM latch.session_rules r);
END
$$;

COMMENT ON FUNCTION latch.list_sessions(uuid) IS
  'The newest live sessions of an account, each with its last use: up to 100, or the cap if that is higher.';
REVOKE ALL ON FUNCTION latch.list_sessions(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.list_sessions(uuid) TO latch_server;
