CREATE OR REPLACE FUNCTION latch.prove_password(session_id uuid, attempt uuid)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch.accept_password(attempt);
BEGIN
  -- The change is a transaction of its own: this one holds the budget, and must lock no quota after it.
  UPDATE latch.sessions s SET proved_at = clock_timestamp() WHERE s.id = session_id AND s.account_id = v_account.id;
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch.prove_password(uuid, uuid) IS
  'Call when a signed-in owner has given the right password: clears the attempt, and lets that session make one change within a minute.';
REVOKE ALL ON FUNCTION latch.prove_password(uuid, uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prove_password(uuid, uuid) TO latch_server;
