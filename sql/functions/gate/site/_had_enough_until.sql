CREATE OR REPLACE FUNCTION latch._had_enough_until(rules latch.policies, budget_key text, spelling text, host inet)
RETURNS timestamptz
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_since timestamptz;
  v_budget latch.budgets;
BEGIN
  SELECT a.opened_at INTO v_since FROM latch.site_addresses a
  WHERE (a.network, a.policy) = (latch._network_of(host), rules.name)
    AND a.used >= latch._site_part(rules.site_limit) AND clock_timestamp() - a.opened_at < rules.site_window;
  IF NOT FOUND THEN
    -- An exempt spelling has no streak. A look-alike's must not keep it out.
    SELECT * INTO v_budget FROM latch.budgets b
    WHERE (b.login_key, b.policy, b.device_id) = (budget_key, rules.name, 0) AND b.streak >= 10
      AND NOT EXISTS (SELECT FROM latch.exemptions e
                      WHERE (e.login_key, e.policy, e.login) = (budget_key, rules.name, spelling));
    IF NOT FOUND THEN
      RETURN NULL;
    END IF;
    v_since := CASE WHEN (latch._failures_so_far(v_budget, rules)).streak >= 10 THEN clock_timestamp() END;
  END IF;
  RETURN v_since + make_interval(secs => date_part('epoch', rules.site_window));
END
$$;

COMMENT ON FUNCTION latch._had_enough_until(latch.policies, text, text, inet) IS
  'Private. When to try again, if this address has used its part of the site quota, or this login''s strangers have '
  'failed 10 times in a row. Null otherwise. So one address, or a few clients with a stale password, cannot begin a '
  'siege of the site.';
REVOKE ALL ON FUNCTION latch._had_enough_until(latch.policies, text, text, inet) FROM PUBLIC;
