CREATE OR REPLACE FUNCTION latch._log_action(action text, policy text, login text, detail jsonb)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  INSERT INTO latch.admin_actions (action, policy, login, login_key, detail)
  VALUES (_log_action.action, _log_action.policy, left(_log_action.login, 320),
          latch._login_key(coalesce(_log_action.login, '')), _log_action.detail);
END
$$;

COMMENT ON FUNCTION latch._log_action(text, text, text, jsonb) IS
  'Private. Records in admin_log what was done, and to which login if it was to one.';
REVOKE ALL ON FUNCTION latch._log_action(text, text, text, jsonb) FROM PUBLIC;
