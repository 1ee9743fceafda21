CREATE OR REPLACE FUNCTION latch.recent_attempts(login text, max_rows integer DEFAULT 20)
RETURNS SETOF latch.attempts
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(login);
BEGIN
  RETURN QUERY SELECT * FROM latch.attempts a WHERE a.folded_login = v_key ORDER BY a.at DESC LIMIT max_rows;
END
$$;

COMMENT ON FUNCTION latch.recent_attempts(text, integer) IS
  'The newest attempts at any spelling of a login, under every policy, newest first.';
REVOKE ALL ON FUNCTION latch.recent_attempts(text, integer) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.recent_attempts(text, integer) TO latch_monitor, latch_support, latch_admin;
