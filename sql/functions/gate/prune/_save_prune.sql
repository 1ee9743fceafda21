CREATE OR REPLACE FUNCTION latch._save_prune(run latch.prune_runs)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- Of two calls side by side, the first to finish is recorded. Either's position is true, so neither has to wait.
  UPDATE latch.prune_runs r
  SET pass = run.pass, horizon = run.horizon, called_at = clock_timestamp(),
      budgets_from = run.budgets_from, quotas_from = run.quotas_from
  WHERE r.layer = (SELECT s.layer FROM latch.prune_runs s
                   WHERE s.layer = run.layer AND s.called_at IS NOT DISTINCT FROM run.called_at
                   FOR UPDATE SKIP LOCKED);
EXCEPTION WHEN lock_not_available THEN
  NULL; -- SKIP LOCKED still waits if a row is updated twice as it is being locked.
END
$$;

COMMENT ON FUNCTION latch._save_prune(latch.prune_runs) IS
  'Private. Records how far a run has got, for the next call.';
REVOKE ALL ON FUNCTION latch._save_prune(latch.prune_runs) FROM PUBLIC;
