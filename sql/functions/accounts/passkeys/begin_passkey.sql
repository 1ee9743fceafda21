CREATE OR REPLACE FUNCTION latch.begin_passkey(session_id uuid, challenge text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  PERFORM latch._spend_owner_proof(session_id);
  DELETE FROM latch.challenges c WHERE c.session_id = begin_passkey.session_id;
  INSERT INTO latch.challenges (token_hash, session_id) VALUES (latch._token_hash(challenge), begin_passkey.session_id);
END
$$;

COMMENT ON FUNCTION latch.begin_passkey(uuid, text) IS
  'Call after prove_owner: stores the challenge with which this session may register a passkey, in place of its last.';
REVOKE ALL ON FUNCTION latch.begin_passkey(uuid, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.begin_passkey(uuid, text) TO latch_server;
