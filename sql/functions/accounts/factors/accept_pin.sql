CREATE OR REPLACE FUNCTION latch.accept_pin(session_id uuid, attempt uuid, sealed_pepper bytea, new_hash text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_of_factor(attempt, 'pin', latch._account_of_session(session_id));
BEGIN
  IF v_account.id IS NULL THEN
    RETURN false;
  END IF;
  PERFORM latch.clear_login_attempt(attempt);

  UPDATE latch.factors f SET sealed = sealed_pepper, pin_hash = new_hash, created_at = DEFAULT
  WHERE f.account_id = v_account.id AND f.kind = 'pin' AND new_hash IS NOT NULL;
  IF FOUND THEN
    -- Withdraws any attempt that is still comparing the old PIN.
    PERFORM latch._reset_login(v_account.id::text, 'pin');
    PERFORM latch._tell_owner(v_account, 'pin_set', latch._take_back_of_session(session_id));
  END IF;
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.accept_pin(uuid, uuid, bytea, text) IS
  'Call when the PIN was right: clears the attempt and, given a new pepper and hash, changes the PIN. False means the '
  'attempt has failed.';
REVOKE ALL ON FUNCTION latch.accept_pin(uuid, uuid, bytea, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.accept_pin(uuid, uuid, bytea, text) TO latch_server;
