CREATE OR REPLACE FUNCTION latch.end_all_sessions()
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  UPDATE latch.session_cutoffs c SET opened_until = greatest(c.opened_until, clock_timestamp()) WHERE c.only_row;
  PERFORM latch._log_action('end_all_sessions', 'login', NULL, NULL);
END
$$;

COMMENT ON FUNCTION latch.end_all_sessions() IS
  'Ends every session opened so far. It changes one row, for which no sign-in waits.';
REVOKE ALL ON FUNCTION latch.end_all_sessions() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.end_all_sessions() TO latch_admin;
