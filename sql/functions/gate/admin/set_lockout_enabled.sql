CREATE OR REPLACE FUNCTION latch.set_lockout_enabled(login text, enabled boolean, policy text DEFAULT 'login')
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_login text COLLATE "C" := login;
  v_key text COLLATE "C" := latch._login_key(login);
BEGIN
  IF v_key IS NULL OR enabled IS NULL THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the login is blank or over 320 characters, or enabled is null',
      HINT = 'Pass the login exactly as the app claims it, and true or false.';
  END IF;

  IF enabled THEN
    DELETE FROM latch.exemptions e WHERE (e.login_key, e.policy, e.login) = (v_key, v_rules.name, v_login);
  ELSE
    INSERT INTO latch.exemptions (login_key, policy, login)
    VALUES (v_key, v_rules.name, v_login) ON CONFLICT DO NOTHING;
    PERFORM latch._drop_spelling(v_rules, v_login);
  END IF;
  PERFORM latch._log_action('set_lockout_enabled', policy, login, jsonb_build_object('enabled', enabled));
END
$$;

COMMENT ON FUNCTION latch.set_lockout_enabled(text, boolean, text) IS
  'False exempts one exact spelling and drops its failures: it is never locked and gathers no more. Quotas still '
  'apply. True ends the exemption. Error 22023 if the login is invalid.';
REVOKE ALL ON FUNCTION latch.set_lockout_enabled(text, boolean, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.set_lockout_enabled(text, boolean, text) TO latch_admin;
