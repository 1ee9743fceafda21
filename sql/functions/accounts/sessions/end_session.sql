CREATE OR REPLACE FUNCTION latch.end_session(session_id uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  DELETE FROM latch.sessions s WHERE s.id = session_id;
END
$$;

COMMENT ON FUNCTION latch.end_session(uuid) IS
  'Signs a session out.';
REVOKE ALL ON FUNCTION latch.end_session(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.end_session(uuid) TO latch_server;
