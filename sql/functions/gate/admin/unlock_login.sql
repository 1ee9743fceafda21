CREATE OR REPLACE FUNCTION latch.unlock_login(login text, policy text DEFAULT 'login')
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_key text COLLATE "C" := latch._login_key(login);
  v_changed boolean;
BEGIN
  v_changed := latch._drop_quotas(v_rules.name, v_key, NULL);
  v_changed := latch._drop_budgets(v_rules.name, v_key) OR v_changed;
  PERFORM latch._log_action('unlock_login', policy, login, jsonb_build_object('changed', v_changed));
  RETURN v_changed;
END
$$;

COMMENT ON FUNCTION latch.unlock_login(text, text) IS
  'Drops the failures of every spelling, the device budgets and the address+login quotas. False if there were none.';
REVOKE ALL ON FUNCTION latch.unlock_login(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.unlock_login(text, text) TO latch_support, latch_admin;
