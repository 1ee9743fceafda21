CREATE OR REPLACE FUNCTION latch._spend_read(attempt uuid, policy_name text)
RETURNS text
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text;
BEGIN
  -- Refuse an attempt claimed in this same transaction: rolling it back would leave no trace of the read.
  UPDATE latch.attempt_log t SET secret_read = true
  WHERE t.id = attempt AND t.policy = policy_name AND latch._is_open(t) AND NOT t.secret_read
    AND t.xact IS DISTINCT FROM pg_current_xact_id_if_assigned()
  RETURNING t.login_key INTO v_key;
  RETURN v_key;
END
$$;

COMMENT ON FUNCTION latch._spend_read(uuid, text) IS
  'Private. Spends the one read of a secret that an open, committed attempt of this policy pays for. Returns its '
  'login key, or null.';
REVOKE ALL ON FUNCTION latch._spend_read(uuid, text) FROM PUBLIC;
