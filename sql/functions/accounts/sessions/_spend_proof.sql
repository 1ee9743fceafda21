CREATE OR REPLACE FUNCTION latch._spend_proof(session_id uuid)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts;
BEGIN
  SELECT * INTO v_account FROM latch.accounts a WHERE a.id = latch._account_of_session(session_id) FOR NO KEY UPDATE;

  -- Check the session again under the lock: a reset may have just ended it and left its row.
  UPDATE latch.sessions s SET proved_at = NULL
  WHERE s.id = session_id AND s.account_id = v_account.id AND s.proved_at > clock_timestamp() - interval '1 minute'
    AND latch._session_is_live(s);
  IF NOT FOUND THEN
    RAISE invalid_authorization_specification USING
      MESSAGE = 'the session has ended, or has not just proved the password', HINT = 'Call prove_password first.';
  END IF;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._spend_proof(uuid) IS
  'Private. Spends the proof of the password that a live session has just given, and returns its account, locked. '
  'Error 28000 without one.';
REVOKE ALL ON FUNCTION latch._spend_proof(uuid) FROM PUBLIC;
