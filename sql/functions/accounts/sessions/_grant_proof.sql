CREATE OR REPLACE FUNCTION latch._grant_proof(session_id uuid, attempt uuid, grace interval, breach_checked boolean)
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
AS $$
DECLARE
  -- Read the attempt first: clearing it may merge its row into another's.
  v_attempt latch.attempt_log := (SELECT t FROM latch._find_attempt(attempt) t);
  v_account latch.accounts := latch._accept_password(attempt);
  v_result latch.sign_in_result;
BEGIN
  v_result.account_id := v_account.id;
  v_result.email := v_account.email;

  UPDATE latch.sessions s SET proved_at = NULL
  WHERE s.id = session_id AND s.account_id = v_account.id AND latch._session_is_live(s);
  IF NOT FOUND THEN
    RETURN;
  ELSIF latch._owes_second_step(v_account, session_id, grace) THEN
    v_result := latch._await_second_step(v_account, v_attempt);
  ELSIF breach_checked OR latch._second_steps(v_account) <> '{}' THEN
    -- Store the proof, and leave the change to another transaction. This one has locked the budget, and a change
    -- locks quotas, which must come before budgets to avoid a deadlock.
    UPDATE latch.sessions s SET proved_at = clock_timestamp() WHERE s.id = session_id;
    v_result.outcome := 'proved';
    v_result.session_id := session_id;
  ELSE
    v_result.outcome := 'breach_check_due';
  END IF;
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch._grant_proof(uuid, uuid, interval, boolean) IS
  'Private. Clears a signed-in owner''s attempt and, unless the session owes a second step, lets it make one change '
  'within a minute.';
REVOKE ALL ON FUNCTION latch._grant_proof(uuid, uuid, interval, boolean) FROM PUBLIC;
