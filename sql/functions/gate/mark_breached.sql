CREATE OR REPLACE FUNCTION latch.mark_breached(attempt uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  UPDATE latch.attempt_log t SET breached = true WHERE t.id = attempt AND latch._is_open(t);
END
$$;

COMMENT ON FUNCTION latch.mark_breached(uuid) IS
  'Call instead of clear_login_attempt when the password was right but is in a breach. The attempt stays a failure, '
  'and the log says why.';
REVOKE ALL ON FUNCTION latch.mark_breached(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.mark_breached(uuid) TO latch_app, latch_server;
