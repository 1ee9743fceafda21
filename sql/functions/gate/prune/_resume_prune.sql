CREATE OR REPLACE FUNCTION latch._resume_prune(layer_name text)
RETURNS latch.prune_runs
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_run latch.prune_runs;
BEGIN
  SELECT * INTO v_run FROM latch.prune_runs r WHERE r.layer = layer_name;
  -- After a longer rest this is no loop: it is a new caller, or one that prunes a batch now and then.
  IF v_run.pass > 0 AND v_run.called_at > clock_timestamp() - interval '10 seconds' THEN
    RETURN v_run;
  END IF;
  v_run.pass := 0;
  RETURN latch._next_prune_pass(v_run);
END
$$;

COMMENT ON FUNCTION latch._resume_prune(text) IS
  'Private. The run that a call to prune belongs to: the one under way, or a new one. It takes no lock.';
REVOKE ALL ON FUNCTION latch._resume_prune(text) FROM PUBLIC;
