CREATE OR REPLACE FUNCTION latch._settle_pause(rules latch.policies, budget_key text, device bigint)
RETURNS timestamptz
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- PostgreSQL computes a new row before it waits for a rival's lock. If the very first failure earns a pause,
  -- time that pause again, so that the wait is not taken off it.
  UPDATE latch.budgets b SET locked_until = clock_timestamp() + latch._pause_after(rules.delays, 1)
  WHERE (b.login_key, b.policy, b.device_id) = (budget_key, rules.name, device) AND b.streak = 1;

  RETURN (SELECT b.locked_until FROM latch.budgets b
          WHERE (b.login_key, b.policy, b.device_id) = (budget_key, rules.name, device));
END
$$;

COMMENT ON FUNCTION latch._settle_pause(latch.policies, text, bigint) IS
  'Private. When the pause that this transaction has just started ends. It counts nothing.';
REVOKE ALL ON FUNCTION latch._settle_pause(latch.policies, text, bigint) FROM PUBLIC;
