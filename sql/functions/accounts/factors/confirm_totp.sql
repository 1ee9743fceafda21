CREATE OR REPLACE FUNCTION latch.confirm_totp(
  session_id uuid, attempt uuid, compared bytea, step bigint, code_hashes bytea[])
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_of_factor(attempt, 'totp', latch._account_of_session(session_id));
BEGIN
  IF v_account.id IS NULL
    OR NOT EXISTS (SELECT FROM latch.find_totp_enrolment(session_id) e WHERE e.sealed = compared) THEN
    RETURN false;
  END IF;
  PERFORM latch.clear_login_attempt(attempt);

  -- Store the code's time step, so that the code used to enrol cannot also sign in.
  INSERT INTO latch.factors (account_id, kind, sealed, last_step, take_back_id)
  VALUES (v_account.id, 'totp', compared, step, latch._take_back_of_session(session_id))
  ON CONFLICT ON CONSTRAINT factors_pkey DO UPDATE
  SET sealed = excluded.sealed, last_step = excluded.last_step, take_back_id = excluded.take_back_id,
      created_at = DEFAULT;
  PERFORM latch._store_recovery_codes(v_account.id, code_hashes, session_id);

  PERFORM latch._end_enrolments(v_account.id);
  -- End pending sign-ins, so that a code from the replaced secret cannot complete one.
  DELETE FROM latch.pending_sign_ins p WHERE p.account_id = v_account.id;
  UPDATE latch.sessions s SET second_step_at = clock_timestamp()
  WHERE s.id = session_id AND NOT v_account.passkey_required;
  PERFORM latch._tell_owner(v_account, 'totp_added', latch._take_back_of_session(session_id));
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.confirm_totp(uuid, uuid, bytea, bigint, bytea[]) IS
  'Call when a code matched the enrolment at this time step: turns TOTP on, with new recovery codes. False means the '
  'attempt has failed.';
REVOKE ALL ON FUNCTION latch.confirm_totp(uuid, uuid, bytea, bigint, bytea[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.confirm_totp(uuid, uuid, bytea, bigint, bytea[]) TO latch_server;
