CREATE OR REPLACE FUNCTION latch.sign_in_with_password(
  attempt uuid, breach_checked boolean, client_ip inet, user_agent text, presented_session text, device_tokens text[])
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  -- Read the attempt first: clearing it may merge its row into another's.
  v_attempt latch.attempt_log := (SELECT t FROM latch._find_attempt(attempt) t);
  v_account latch.accounts := latch._accept_password(attempt);
  v_result latch.sign_in_result;
BEGIN
  IF v_account.id IS NULL THEN
    RETURN;
  END IF;

  v_result.account_id := v_account.id;
  v_result.email := v_account.email;
  IF latch._second_steps(v_account) <> '{}' THEN
    v_result := latch._await_second_step(v_account, v_attempt);
  ELSIF breach_checked THEN
    v_result := latch._open_session(v_account, '{pwd}', client_ip, user_agent, presented_session, device_tokens);
  ELSE
    v_result.outcome := 'breach_check_due';
  END IF;
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.sign_in_with_password(uuid, boolean, inet, text, text, text[]) IS
  'Call when the password was right: clears the attempt and asks for the second step or, if none is due and the '
  'breach check answered, opens a session. The outcome is second_step_due, signed_in or breach_check_due. No row '
  'means do not sign in.';
REVOKE ALL ON FUNCTION latch.sign_in_with_password(uuid, boolean, inet, text, text, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.sign_in_with_password(uuid, boolean, inet, text, text, text[]) TO latch_server;
