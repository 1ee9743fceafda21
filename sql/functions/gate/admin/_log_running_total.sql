CREATE OR REPLACE FUNCTION latch._log_running_total(action_name text, field text, amount bigint)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  UPDATE latch.admin_actions a SET detail = jsonb_build_object(field, (a.detail ->> field)::bigint + amount)
  WHERE a.action = action_name AND a.at >= now() AND a.xmin = pg_current_xact_id()::xid;
  IF NOT FOUND THEN
    PERFORM latch._log_action(action_name, 'login', NULL, jsonb_build_object(field, amount));
  END IF;
END
$$;

COMMENT ON FUNCTION latch._log_running_total(text, text, bigint) IS
  'Private. Records one batch of an action. The batches of one transaction share a row of admin_log.';
REVOKE ALL ON FUNCTION latch._log_running_total(text, text, bigint) FROM PUBLIC;
