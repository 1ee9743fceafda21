CREATE OR REPLACE FUNCTION latch.prove_password(session_id uuid, attempt uuid)
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  -- Or a session opened before the owner added a second step could end all of theirs.
  RETURN QUERY SELECT * FROM latch.grant_proof(session_id, attempt, NULL, true);
END
$$;

COMMENT ON FUNCTION latch.prove_password(uuid, uuid) IS
  'Call when a signed-in owner has given the right password: clears the attempt. The row has the session if it may now make one change within a minute, or a pending token if it has never taken a second step that is due. No row means the attempt has failed.';
REVOKE ALL ON FUNCTION latch.prove_password(uuid, uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prove_password(uuid, uuid) TO latch_server;
