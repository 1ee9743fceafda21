CREATE OR REPLACE FUNCTION latch.prune()
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '2ms'
SET jit = off
SET enable_seqscan = off
SET enable_bitmapscan = off
AS $$
DECLARE
  v_run latch.prune_runs := latch._resume_prune('gate');
  v_batch record;
  v_behind boolean;
BEGIN
  LOOP
    v_behind := latch._summarise(v_run.horizon);
    v_behind := latch._find_slow_attacks() OR v_behind;
    v_batch := latch._prune_gate_batch(v_run);
    v_run.budgets_from := v_batch.budgets_from;
    v_run.quotas_from := v_batch.quotas_from;
    EXIT WHEN v_batch.removed > 0 OR v_behind;
    -- A whole batch was held by others. Read on, since 0 tells the caller that nothing is left.
    CONTINUE WHEN v_run.budgets_from IS NOT NULL OR v_run.quotas_from IS NOT NULL;
    v_run := latch._next_prune_pass(v_run);
    EXIT WHEN v_run.pass = 0;
  END LOOP;
  PERFORM latch._save_prune(v_run);
  RETURN greatest(v_batch.removed, v_behind::integer);
END
$$;

COMMENT ON FUNCTION latch.prune() IS
  'Updates the summaries, removes up to 5,000 expired rows from each table and returns how many, or 1 if it only has '
  'more to summarise. Schedule it, and repeat, committing each time, until it returns 0. It never removes a live lock '
  'or waits for a claim. The loop ends even while rows keep expiring: calls under 10 seconds apart are one run of at '
  'most two passes, and a pass removes what had expired when it began. Loops that overlap share a run, so the later '
  'one may leave its newest rows for the next.';
REVOKE ALL ON FUNCTION latch.prune() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prune() TO latch_app, latch_server, latch_admin;
