CREATE OR REPLACE FUNCTION latch.rehearse_claim()
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  -- A login that is nobody's, from a network of the range that is kept for documentation.
  v_login CONSTANT text := gen_random_uuid()::text;
  v_address CONSTANT inet := format('2001:db8:%s:%s::1', substr(v_login, 1, 4), substr(v_login, 5, 4))::inet;
BEGIN
  -- Make a real claim and take it back. On a full disk a row can still be rewritten in place, and only adding rows
  -- to the claim's own tables fails. The pass takes it through a siege, and keeps it off the site quota.
  BEGIN
    PERFORM FROM latch.claim_login_attempt(v_login, v_address, latch.issue_pass(v_login));
    RAISE SQLSTATE 'LT000';
  EXCEPTION WHEN SQLSTATE 'LT000' THEN
    NULL;
  END;

  -- Leave a write to commit, as durably as a claim does. A caller who holds the row must not make others wait,
  -- and their commits still have the claim's WAL to flush.
  UPDATE latch.heartbeat h SET at = now()
  WHERE h.only_row IN (SELECT free.only_row FROM latch.heartbeat free FOR UPDATE SKIP LOCKED);
  IF current_setting('synchronous_commit') = 'off' THEN
    PERFORM set_config('synchronous_commit', 'on', true);
  END IF;
END
$$;

COMMENT ON FUNCTION latch.rehearse_claim() IS
  'For /readyz and latch doctor: fails, or waits at its commit, where a claim would. It counts and logs nothing.';
REVOKE ALL ON FUNCTION latch.rehearse_claim() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.rehearse_claim() TO latch_server, latch_monitor, latch_support, latch_admin;
