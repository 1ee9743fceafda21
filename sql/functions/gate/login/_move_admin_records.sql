CREATE OR REPLACE FUNCTION latch._move_admin_records(policy_name text, old_login text, new_login text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_old text COLLATE "C" := old_login;
  v_new text COLLATE "C" := new_login;
  v_old_key text COLLATE "C" := latch._login_key(old_login);
  v_new_key text COLLATE "C" := latch._login_key(new_login);
BEGIN
  WITH moved AS (
    DELETE FROM latch.exemptions e WHERE (e.login_key, e.policy, e.login) = (v_old_key, policy_name, v_old)
    RETURNING e.policy)
  INSERT INTO latch.exemptions (login_key, policy, login) SELECT v_new_key, m.policy, v_new FROM moved m
  ON CONFLICT DO NOTHING;

  -- The admin log keeps the text that it had. Under the new key, forget_login still finds it.
  UPDATE latch.admin_actions a SET login_key = v_new_key
  WHERE a.login_key = v_old_key AND a.policy = policy_name AND a.login IS NOT NULL;
END
$$;

COMMENT ON FUNCTION latch._move_admin_records(text, text, text) IS
  'Private. Gives a login''s exemption and its rows in admin_log to another login.';
REVOKE ALL ON FUNCTION latch._move_admin_records(text, text, text) FROM PUBLIC;
