CREATE OR REPLACE FUNCTION latch.retry_dead_mail()
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_count bigint;
BEGIN
  -- A mail that is locked is being cancelled or removed, and waiting for it could deadlock.
  UPDATE latch.mail m SET state = 'queued', due_at = DEFAULT, give_up_at = DEFAULT, unanswered_tries = DEFAULT
  WHERE m.id = ANY (ARRAY(SELECT d.id FROM latch.mail d WHERE d.state = 'dead' FOR NO KEY UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  PERFORM latch._log_action('retry_dead_mail', 'mail', NULL, jsonb_build_object('count', v_count));
  RETURN v_count;
END
$$;

COMMENT ON FUNCTION latch.retry_dead_mail() IS
  'Queues every dead mail again, and returns how many.';
REVOKE ALL ON FUNCTION latch.retry_dead_mail() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.retry_dead_mail() TO latch_admin;
