CREATE OR REPLACE FUNCTION latch.unlock_all(policy text DEFAULT 'login')
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_locked(policy);
  v_now timestamptz := clock_timestamp();
  v_budgets bigint;
  v_quotas bigint;
BEGIN
  PERFORM latch._deal_site_quota(v_rules, NULL);

  -- SKIP LOCKED: from here on this never waits for a claim, so the two cannot deadlock.
  -- A flood cannot hide a row from it, since a claim only reads the row that refuses it.
  DELETE FROM latch.quotas WHERE ctid = ANY (ARRAY(
    SELECT q.ctid FROM latch.quotas q JOIN latch._spent_quotas s
      ON (s.login_key, s.network, s.policy, s.device_id) = (q.login_key, q.network, q.policy, q.device_id)
    WHERE q.policy = v_rules.name
    FOR UPDATE OF q SKIP LOCKED));
  GET DIAGNOSTICS v_quotas = ROW_COUNT;

  DELETE FROM latch.budgets WHERE ctid = ANY (ARRAY(
    SELECT b.ctid FROM latch.budgets b
    WHERE b.policy = v_rules.name AND (b.locked_until > v_now OR b.streak >= v_rules.max_failures
                                       OR b.streak >= 10 AND b.device_id = 0 AND v_rules.site_limit IS NOT NULL)
    FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_budgets = ROW_COUNT;

  INSERT INTO latch.admin_actions (action, policy, detail)
  VALUES ('unlock_all', v_rules.name, jsonb_build_object('budgets', v_budgets, 'quotas', v_quotas));
  RETURN v_budgets + v_quotas;
END
$$;

COMMENT ON FUNCTION latch.unlock_all(text) IS
  'Refills the site quota, drops each budget and quota of a policy that refuses anyone, and returns how many. It '
  'passes over a row that another transaction holds. A siege that was begun by hand goes on.';
REVOKE ALL ON FUNCTION latch.unlock_all(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.unlock_all(text) TO latch_admin;
