CREATE OR REPLACE FUNCTION latch.remove_passkey(session_id uuid, credential_id bytea)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._spend_owner_proof(session_id);
BEGIN
  DELETE FROM latch.passkeys k WHERE k.id = credential_id AND k.account_id = v_account.id;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  -- End the other sessions that a passkey opened, since the removed one may have been an intruder's.
  -- An account with more than the highest cap has too many to pick from, so all of its others end.
  IF (SELECT count(*) FROM latch._newest_sessions(v_account.id, NULL)) > 1000 THEN
    PERFORM latch._end_sessions(v_account.id, session_id);
  ELSE
    DELETE FROM latch.sessions WHERE id = ANY (ARRAY(
      SELECT n.id FROM latch._newest_sessions(v_account.id, NULL) n
      WHERE n.id <> session_id AND 'passkey' = ANY (n.methods)));
  END IF;
  PERFORM latch._settle_factors(v_account.id);
  PERFORM latch._tell_owner(v_account, 'passkey_removed', latch._take_back_of_session(session_id));
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.remove_passkey(uuid, bytea) IS
  'Call after prove_owner: removes a passkey, and ends the other sessions that a passkey opened. False if it has no '
  'such passkey.';
REVOKE ALL ON FUNCTION latch.remove_passkey(uuid, bytea) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.remove_passkey(uuid, bytea) TO latch_server;
