CREATE OR REPLACE FUNCTION latch.log_action(action text, policy text, login text, detail jsonb)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  INSERT INTO latch.admin_actions (action, policy, login, login_key, detail)
  VALUES (log_action.action, log_action.policy, left(log_action.login, 320), latch.login_key(log_action.login), log_action.detail);
END
$$;

COMMENT ON FUNCTION latch.log_action(text, text, text, jsonb) IS
  'Private. Records in admin_log what was done to a login.';
REVOKE ALL ON FUNCTION latch.log_action(text, text, text, jsonb) FROM PUBLIC;
