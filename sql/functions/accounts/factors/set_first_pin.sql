CREATE OR REPLACE FUNCTION latch.set_first_pin(session_id uuid, sealed_pepper bytea, new_hash text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._spend_owner_proof(session_id);
BEGIN
  INSERT INTO latch.factors (account_id, kind, sealed, pin_hash) VALUES (v_account.id, 'pin', sealed_pepper, new_hash)
  ON CONFLICT DO NOTHING;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  -- Drop failures counted while there was no PIN, so that the new one does not start out locked.
  PERFORM latch._reset_login(v_account.id::text, 'pin');
  PERFORM latch._tell_owner(v_account, 'pin_set', latch._take_back_of_session(session_id));
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.set_first_pin(uuid, bytea, text) IS
  'Call after prove_owner: sets a PIN. False if there is one already.';
REVOKE ALL ON FUNCTION latch.set_first_pin(uuid, bytea, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.set_first_pin(uuid, bytea, text) TO latch_server;
