CREATE OR REPLACE FUNCTION latch.confirm_lock(attempt uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  UPDATE latch.mail m SET due_at = clock_timestamp()
  FROM latch._find_attempt(confirm_lock.attempt) t
  WHERE m.email_key = t.login_key AND m.attempt = t.id AND m.tries = 0;
END
$$;

COMMENT ON FUNCTION latch.confirm_lock(uuid) IS
  'Call when the attempt that latched has failed: the notice of its lock need wait no longer.';
REVOKE ALL ON FUNCTION latch.confirm_lock(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.confirm_lock(uuid) TO latch_server;
