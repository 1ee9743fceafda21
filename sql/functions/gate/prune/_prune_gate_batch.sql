CREATE OR REPLACE FUNCTION latch._prune_gate_batch(
  run latch.prune_runs, OUT removed bigint, OUT budgets_from tid, OUT quotas_from tid)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_batch CONSTANT integer := 5000;
  -- By policy, the time up to which its counters had expired. These are arrays because a join could reorder the rows.
  v_policies text[];
  v_forgotten timestamptz[];
  v_closed timestamptz[];
  v_budgets tid[];
  v_quotas tid[];
  v_count bigint;
  v_more bigint;
BEGIN
  SELECT array_agg(p.name), array_agg(CASE WHEN p.max_failures IS NULL THEN run.horizon - p.forget_after END),
         array_agg(run.horizon - p.rate_window)
  INTO v_policies, v_forgotten, v_closed FROM latch.policies p;

  -- Counters have no index by time, which every claim would pay for. A pass reads each table once, in the order on
  -- disk, and each batch goes on from the last. The search comes first, so that no row is locked while it lasts.
  v_budgets := ARRAY(
    SELECT b.ctid FROM latch.budgets b
    WHERE b.ctid > run.budgets_from AND (b.locked_until > run.horizon) IS NOT TRUE
      AND (b.last_failure_at <= v_forgotten[array_position(v_policies, b.policy)]
           OR b.device_id <> 0 AND (SELECT d.id FROM latch.devices d WHERE d.id = b.device_id) IS NULL)
    LIMIT v_batch);
  v_quotas := ARRAY(
    SELECT q.ctid FROM latch.quotas q
    WHERE q.ctid > run.quotas_from AND q.opened_at <= v_closed[array_position(v_policies, q.policy)]
    LIMIT v_batch);
  -- Null after a batch that is not full, and no ctid is greater than null.
  budgets_from := v_budgets[v_batch];
  quotas_from := v_quotas[v_batch];

  -- SKIP LOCKED throughout: prune never waits for a claim, so the two cannot deadlock.
  -- The rows that a claim may want come last, and are held the shortest.
  removed := latch._prune_attempts(run.horizon, v_batch) + latch._prune_devices(run.horizon, v_batch)
    + latch._prune_summaries(run.horizon, v_batch) + latch._prune_confirmations(run.horizon, v_batch)
    + latch._prune_site(run.horizon, v_batch);
  BEGIN
    -- Test each row again under its lock, since a claim may have just counted on it.
    DELETE FROM latch.budgets WHERE ctid = ANY (ARRAY(
      SELECT b.ctid FROM latch.budgets b
      WHERE b.ctid = ANY (v_budgets) AND (b.locked_until > run.horizon) IS NOT TRUE
        AND (b.last_failure_at <= v_forgotten[array_position(v_policies, b.policy)]
             OR b.device_id <> 0 AND (SELECT d.id FROM latch.devices d WHERE d.id = b.device_id) IS NULL)
      FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS v_count = ROW_COUNT;

    DELETE FROM latch.quotas WHERE ctid = ANY (ARRAY(
      SELECT q.ctid FROM latch.quotas q
      WHERE q.ctid = ANY (v_quotas) AND q.opened_at <= v_closed[array_position(v_policies, q.policy)]
      FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS v_more = ROW_COUNT;
    removed := removed + v_count + v_more;
  EXCEPTION WHEN lock_not_available THEN
    -- SKIP LOCKED still waits if a row is updated twice as it is being locked. Give way, and leave these for next time.
    NULL;
  END;
END
$$;

COMMENT ON FUNCTION latch._prune_gate_batch(latch.prune_runs) IS
  'Private. Removes up to 5,000 rows that had expired at the run''s horizon from each table of the gate, and says '
  'where the next batch starts.';
REVOKE ALL ON FUNCTION latch._prune_gate_batch(latch.prune_runs) FROM PUBLIC;
