CREATE OR REPLACE FUNCTION latch._count_locked_logins()
RETURNS TABLE (policy text, count bigint)
LANGUAGE plpgsql STABLE
SET work_mem = '64MB'
AS $$
DECLARE
  -- Budgets have no index of locks, which every claim would pay for. So read this share of them: 32 MiB at most.
  v_share CONSTANT float8 := 32.0 * 1024 * 1024 / greatest(1, pg_relation_size('latch.budgets'));
BEGIN
  IF v_share >= 1 THEN
    RETURN QUERY
    SELECT l.policy COLLATE "default", count(DISTINCT l.login) FROM latch.locked_logins l GROUP BY l.policy;
  ELSE
    -- A view cannot be sampled. The fixed seed keeps the estimate steady from one reading to the next.
    RETURN QUERY
    SELECT b.policy COLLATE "default", round(count(*) / v_share)::bigint
    FROM latch.budgets b TABLESAMPLE SYSTEM (100 * v_share) REPEATABLE (0) JOIN latch.policies p ON p.name = b.policy
    WHERE b.locked_until > statement_timestamp() OR b.streak >= p.max_failures GROUP BY b.policy;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._count_locked_logins() IS
  'Private. How many logins of each policy are locked or blocked. Past 32 MiB of budgets it is an estimate.';
REVOKE ALL ON FUNCTION latch._count_locked_logins() FROM PUBLIC;
