CREATE OR REPLACE FUNCTION latch.change_password(session_id uuid, new_hash text, new_kind text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  PERFORM latch._replace_password(latch._spend_proof(session_id), new_hash, new_kind, session_id);
END
$$;

COMMENT ON FUNCTION latch.change_password(uuid, text, text) IS
  'Call after prove_password: sets a new password and ends every other session.';
REVOKE ALL ON FUNCTION latch.change_password(uuid, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.change_password(uuid, text, text) TO latch_server;
