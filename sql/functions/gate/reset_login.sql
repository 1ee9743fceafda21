CREATE OR REPLACE FUNCTION latch.reset_login(login text, policy text DEFAULT 'login')
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_caller name := latch._caller();
BEGIN
  PERFORM latch._reset_login(login, policy);

  -- An app calls this at every password change, which is no operator's action. A user who holds an app's role
  -- too, as a superuser does, counts as an operator only after annotate_actions.
  IF pg_has_role(v_caller, 'latch_admin', 'USAGE')
       AND NOT pg_has_role(v_caller, 'latch_app', 'USAGE') AND NOT pg_has_role(v_caller, 'latch_server', 'USAGE')
     OR concat(current_setting('latch.action_reason', true), current_setting('latch.action_operator', true)) <> '' THEN
    PERFORM latch._log_action('reset_login', policy, login, NULL);
  END IF;
END
$$;

COMMENT ON FUNCTION latch.reset_login(text, text) IS
  'Call after a password reset or change, once the new hash is committed. Drops the failures and devices of this '
  'exact spelling, and the address+login and device quotas that it alone has spent. It withdraws the spelling''s open '
  'attempts, but not one that is claimed while its own transaction is open. An admin''s call is in admin_log; if that '
  'user also has an app''s role, only after annotate_actions.';
REVOKE ALL ON FUNCTION latch.reset_login(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.reset_login(text, text) TO latch_app, latch_server, latch_admin;
