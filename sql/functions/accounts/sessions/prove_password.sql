CREATE OR REPLACE FUNCTION latch.prove_password(session_id uuid, attempt uuid)
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  -- Ask for the second step even in an old session: an intruder's session could otherwise end the owner's.
  RETURN QUERY SELECT * FROM latch._grant_proof(session_id, attempt, NULL, true);
END
$$;

COMMENT ON FUNCTION latch.prove_password(uuid, uuid) IS
  'Call when a signed-in owner has given the right password: clears the attempt. The outcome is proved if the session '
  'may now make one change within a minute, or second_step_due if it has never taken one. No row means the attempt '
  'has failed.';
REVOKE ALL ON FUNCTION latch.prove_password(uuid, uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prove_password(uuid, uuid) TO latch_server;
