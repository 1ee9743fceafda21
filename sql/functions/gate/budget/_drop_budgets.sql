CREATE OR REPLACE FUNCTION latch._drop_budgets(policy_name text, budget_key text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  DELETE FROM latch.budgets WHERE (login_key, policy, device_id) IN (
    SELECT b.login_key, b.policy, b.device_id FROM latch.budgets b
    WHERE b.login_key = budget_key AND b.policy = policy_name
    ORDER BY b.device_id FOR UPDATE);
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch._drop_budgets(text, text) IS
  'Private. Removes every budget of a login: that of strangers, and one a device.';
REVOKE ALL ON FUNCTION latch._drop_budgets(text, text) FROM PUBLIC;
