CREATE OR REPLACE FUNCTION latch.login_status(login text, policy text DEFAULT 'login')
RETURNS SETOF latch.status_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_login text COLLATE "C" := login;
  v_key text COLLATE "C" := latch._login_key(login);
  v_now timestamptz := clock_timestamp();
  v_budget latch.budgets;
  v_status latch.status_result;
BEGIN
  v_status.policy := v_rules.name;
  v_status.login := left(v_login, 320);
  v_status.enforced := v_rules.enforced;
  v_status.exempt := EXISTS (
    SELECT FROM latch.exemptions e WHERE (e.login_key, e.policy, e.login) = (v_key, v_rules.name, v_login));

  SELECT * INTO v_budget FROM latch.budgets b WHERE (b.login_key, b.policy, b.device_id) = (v_key, v_rules.name, 0);
  SELECT so_far.failures, so_far.streak, so_far.last_at
  INTO v_status.failures, v_status.consecutive_failures, v_status.last_failure_at
  FROM latch._failures_so_far(v_budget, v_rules) so_far;

  -- Of the addresses that have tried this login, those that either quota now refuses.
  SELECT coalesce(array_agg(DISTINCT q.network), '{}'), max(q.limited_until)
  INTO v_status.limited_addresses, v_status.limited_until
  FROM latch.quotas tried
  JOIN latch._spent_quotas q
    ON q.login_key IN ('', v_key) AND (q.network, q.policy, q.device_id) = (tried.network, tried.policy, 0)
  WHERE (tried.login_key, tried.policy, tried.device_id) = (v_key, v_rules.name, 0);

  SELECT count(*),
         count(*) FILTER (WHERE b.locked_until > v_now OR b.streak >= v_rules.max_failures),
         count(q.used)
  INTO v_status.known_devices, v_status.locked_devices, v_status.limited_devices
  FROM latch.devices d
  LEFT JOIN latch.budgets b ON (b.login_key, b.policy, b.device_id) = (d.login_key, d.policy, d.id)
  LEFT JOIN latch._spent_quotas q
    ON (q.login_key, q.network, q.policy, q.device_id) = (d.login_key, '::/0', d.policy, d.id)
  WHERE d.login_key = v_key AND d.policy = v_rules.name
    AND d.created_at > latch._device_cutoff(v_rules, v_now) AND v_rules.max_devices > 0;

  v_status.besieged_until := (SELECT q.besieged_until FROM latch.site_quotas q WHERE q.policy = v_rules.name);
  -- A banned claim is not logged, so look at where this login came from before.
  v_status.banned_networks := ARRAY(
    SELECT DISTINCT b.network
    FROM (SELECT t.client_ip FROM latch.attempt_log t WHERE t.login_key = v_key ORDER BY t.at DESC LIMIT 100) recent
    JOIN latch.banned_networks b ON b.network >>= recent.client_ip
    WHERE latch._is_banned(recent.client_ip) ORDER BY 1);

  v_status.state := CASE
    WHEN v_key IS NULL THEN 'invalid'
    WHEN v_status.exempt THEN 'exempt'
    WHEN v_budget.streak >= v_rules.max_failures THEN 'blocked'
    WHEN v_budget.locked_until > v_now THEN 'locked'
    ELSE 'open' END;
  v_status.locked_until := CASE WHEN v_status.state = 'locked' THEN v_budget.locked_until END;
  RETURN NEXT v_status;
END
$$;

COMMENT ON FUNCTION latch.login_status(text, text) IS
  'One row on why someone cannot sign in: counts, lock, limited addresses, devices, exemption, siege and bans. state, '
  'the counts and locked_until are as a browser without a device cookie finds them. latch.status_result describes the '
  'columns.';
REVOKE ALL ON FUNCTION latch.login_status(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.login_status(text, text) TO latch_monitor, latch_support, latch_admin;
