CREATE OR REPLACE FUNCTION latch.remove_sessions(session_id uuid, only_session uuid)
RETURNS integer
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._spend_owner_proof(session_id);
  v_count integer;
BEGIN
  IF only_session IS NULL THEN
    v_count := latch._end_sessions(v_account.id, session_id);
  ELSE
    DELETE FROM latch.sessions s WHERE s.id = only_session AND s.account_id = v_account.id;
    GET DIAGNOSTICS v_count = ROW_COUNT;
  END IF;
  IF v_count > 0 THEN
    PERFORM latch._tell_owner(v_account, 'sessions_ended');
  END IF;
  RETURN v_count;
END
$$;

COMMENT ON FUNCTION latch.remove_sessions(uuid, uuid) IS
  'Call after prove_owner: ends one session of the account or, given null, all but this one. Returns how many, '
  'counting 2,000 at most.';
REVOKE ALL ON FUNCTION latch.remove_sessions(uuid, uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.remove_sessions(uuid, uuid) TO latch_server;
