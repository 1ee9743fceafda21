CREATE OR REPLACE FUNCTION latch.prove_owner(session_id uuid, attempt uuid, breach_checked boolean)
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY SELECT * FROM latch._grant_proof(session_id, attempt, '0', breach_checked);
END
$$;

COMMENT ON FUNCTION latch.prove_owner(uuid, uuid, boolean) IS
  'prove_password for a change of factors or sessions, which needs a second step from the last 5 minutes. The outcome '
  'can also be breach_check_due.';
REVOKE ALL ON FUNCTION latch.prove_owner(uuid, uuid, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prove_owner(uuid, uuid, boolean) TO latch_server;
