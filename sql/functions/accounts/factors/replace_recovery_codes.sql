CREATE OR REPLACE FUNCTION latch.replace_recovery_codes(session_id uuid, code_hashes bytea[])
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._spend_owner_proof(session_id);
BEGIN
  IF latch._second_steps(v_account) = '{}' THEN
    RETURN false;
  END IF;
  PERFORM latch._store_recovery_codes(v_account.id, code_hashes, session_id);
  PERFORM latch._tell_owner(v_account, 'recovery_codes_replaced', latch._take_back_of_session(session_id));
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.replace_recovery_codes(uuid, bytea[]) IS
  'Call after prove_owner: replaces the recovery codes. False if the account has no second step to recover from.';
REVOKE ALL ON FUNCTION latch.replace_recovery_codes(uuid, bytea[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.replace_recovery_codes(uuid, bytea[]) TO latch_server;
