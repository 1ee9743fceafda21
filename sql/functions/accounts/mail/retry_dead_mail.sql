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
  UPDATE latch.mail m SET state = 'queued', due_at = DEFAULT, give_up_at = DEFAULT WHERE m.state = 'dead';
  GET DIAGNOSTICS v_count = ROW_COUNT;
  INSERT INTO latch.admin_actions (action, policy, detail)
  VALUES ('retry_dead_mail', 'mail', jsonb_build_object('count', v_count));
  RETURN v_count;
END
$$;

COMMENT ON FUNCTION latch.retry_dead_mail() IS
  'Queues every dead mail again, and returns how many.';
REVOKE ALL ON FUNCTION latch.retry_dead_mail() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.retry_dead_mail() TO latch_admin;
