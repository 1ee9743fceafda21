CREATE OR REPLACE FUNCTION latch._next_prune_pass(INOUT run latch.prune_runs)
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- A pass ends while rows keep expiring, because its horizon stays put. The second pass serves a caller who joined
  -- the first one late. A first pass that began in this very call and found nothing needs no second.
  IF run.pass = 2 OR run.pass = 1 AND run.horizon > coalesce(run.called_at, '-infinity') THEN
    run.pass := 0;
  ELSE
    run.pass := run.pass + 1;
    run.horizon := clock_timestamp();
    run.budgets_from := '(0,0)';
    run.quotas_from := '(0,0)';
  END IF;
END
$$;

COMMENT ON FUNCTION latch._next_prune_pass(latch.prune_runs) IS
  'Private. What follows a pass that has nothing left to remove: another, or pass 0 if the run is over.';
REVOKE ALL ON FUNCTION latch._next_prune_pass(latch.prune_runs) FROM PUBLIC;
