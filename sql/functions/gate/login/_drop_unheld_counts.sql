CREATE OR REPLACE FUNCTION latch._drop_unheld_counts(policy_name text, folded text[])
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  DELETE FROM latch.quotas WHERE ctid = ANY (ARRAY(
    SELECT q.ctid FROM latch.quotas q WHERE q.login_key = ANY (folded) AND q.policy = policy_name
    FOR UPDATE SKIP LOCKED));
  DELETE FROM latch.budgets WHERE ctid = ANY (ARRAY(
    SELECT b.ctid FROM latch.budgets b WHERE b.login_key = ANY (folded) AND b.policy = policy_name
    FOR UPDATE SKIP LOCKED));
END
$$;

COMMENT ON FUNCTION latch._drop_unheld_counts(text, text[]) IS
  'Private. Removes the quotas and budgets of many logins. It passes over a row that a claim holds, so it cannot '
  'deadlock.';
REVOKE ALL ON FUNCTION latch._drop_unheld_counts(text, text[]) FROM PUBLIC;
