CREATE OR REPLACE FUNCTION latch.reset_login(login text, policy text DEFAULT 'login')
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  PERFORM latch._reset_login(login, policy);
  PERFORM latch._note_recovery(policy, login, NULL);
  IF latch._called_by_operator() THEN
    PERFORM latch._log_action('reset_login', policy, login, NULL);
    PERFORM latch._disown_sign_ins(policy, login, NULL);
  END IF;
END
$$;

COMMENT ON FUNCTION latch.reset_login(text, text) IS
  'Call after a password reset or change, once the new hash is committed. Drops the failures, devices, familiar '
  'addresses, codes and waiver of this exact spelling, and the address+login and device quotas that it alone has '
  'spent. It withdraws the spelling''s open attempts, but not one that is claimed while its own transaction is open. '
  'An admin''s call is in admin_log; if that user also has an app''s role, only after annotate_actions.';
REVOKE ALL ON FUNCTION latch.reset_login(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.reset_login(text, text) TO latch_app, latch_server, latch_admin;
