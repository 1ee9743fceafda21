CREATE OR REPLACE FUNCTION latch._counted_logins(policy_name text)
RETURNS SETOF text
LANGUAGE sql STABLE
AS $$
  SELECT b.login_key FROM latch.budgets b WHERE b.policy = policy_name
  UNION ALL
  SELECT q.login_key FROM latch.quotas q WHERE q.policy = policy_name
$$;

COMMENT ON FUNCTION latch._counted_logins(text) IS
  'Private. The folded logins that have a budget or a quota under a policy, some more than once.';
REVOKE ALL ON FUNCTION latch._counted_logins(text) FROM PUBLIC;
