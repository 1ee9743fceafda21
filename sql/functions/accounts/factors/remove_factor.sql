CREATE OR REPLACE FUNCTION latch.remove_factor(session_id uuid, factor text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._spend_owner_proof(session_id);
BEGIN
  DELETE FROM latch.factors f WHERE f.account_id = v_account.id AND f.kind = factor;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  PERFORM latch._reset_login(v_account.id::text, factor);
  PERFORM latch._settle_factors(v_account.id);
  PERFORM latch._tell_owner(v_account, factor || '_removed', latch._take_back_of_session(session_id));
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.remove_factor(uuid, text) IS
  'Call after prove_owner: removes the totp or pin factor, and its lock. False if there was none.';
REVOKE ALL ON FUNCTION latch.remove_factor(uuid, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.remove_factor(uuid, text) TO latch_server;
