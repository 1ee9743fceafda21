CREATE OR REPLACE FUNCTION latch.prune_accounts()
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
  v_run latch.prune_runs := latch._resume_prune('accounts');
  v_removed bigint := 0;
BEGIN
  WHILE v_run.pass > 0 LOOP
    v_removed := latch._prune_accounts_batch(v_run.horizon);
    EXIT WHEN v_removed > 0;
    v_run := latch._next_prune_pass(v_run);
  END LOOP;
  PERFORM latch._save_prune(v_run);
  RETURN v_removed;
END
$$;

COMMENT ON FUNCTION latch.prune_accounts() IS
  'What prune is to the gate: removes one batch of expired rows from the accounts layer. Repeat until it returns 0.';
REVOKE ALL ON FUNCTION latch.prune_accounts() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prune_accounts() TO latch_server, latch_admin;
