CREATE OR REPLACE FUNCTION latch.end_account_sessions(email text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_named(email);
BEGIN
  DELETE FROM latch.pending_sign_ins p WHERE p.account_id = v_account.id;
  PERFORM latch._end_sessions(v_account.id, NULL);
  PERFORM latch._log_action('end_account_sessions', 'login', v_account.email, NULL);
END
$$;

COMMENT ON FUNCTION latch.end_account_sessions(text) IS
  'Ends the sessions and pending tokens of an account. Its password and known devices stay. Error P0002 if there is '
  'none.';
REVOKE ALL ON FUNCTION latch.end_account_sessions(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.end_account_sessions(text) TO latch_admin;
