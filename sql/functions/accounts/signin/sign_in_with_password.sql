CREATE OR REPLACE FUNCTION latch.sign_in_with_password(
  attempt uuid, breach_checked boolean, client_ip inet, user_agent text, presented_session text, device_tokens text[],
  can_mail boolean DEFAULT false, trusted_ip inet DEFAULT NULL)
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  -- Read the attempt first: clearing it may merge its row into another's.
  v_attempt latch.attempt_log := (SELECT t FROM latch._find_attempt(attempt) t);
  v_account latch.accounts := latch._account_of_password(attempt);
  v_has_second_step boolean;
  v_finish latch.finish_result;
BEGIN
  IF v_account.id IS NULL THEN
    RETURN;
  END IF;
  v_has_second_step := latch._second_steps(v_account) <> '{}';
  IF NOT v_has_second_step AND breach_checked IS NOT TRUE THEN
    RETURN QUERY
    SELECT r.* FROM latch._accept_password(attempt) a, latch._refused_sign_in(a.id, a.email, 'breach_check_due') r
    WHERE a.id IS NOT NULL;
    RETURN;
  END IF;

  SELECT * INTO v_finish FROM latch.finish_login_attempt(
    attempt, trusted_ip, can_mail, v_has_second_step, latch._keeps_cookies(v_account, user_agent, device_tokens));
  IF v_finish.outcome = 'refused' THEN
    RETURN;
  END IF;
  PERFORM latch._withdraw_lock_notice(v_account.id, attempt);

  IF v_finish.outcome = 'signed_in' THEN
    RETURN NEXT latch._open_session(v_account, '{pwd}', client_ip, user_agent, presented_session,
                                    array_remove(v_finish.device_token || device_tokens, NULL));
  ELSE
    IF v_finish.code IS NOT NULL THEN
      PERFORM latch._queue_sign_in_code(v_account, attempt, client_ip, user_agent);
    END IF;
    RETURN NEXT latch._await_second_step(v_account, v_attempt, by_mail => v_finish.outcome = 'confirm');
  END IF;
END
$$;

COMMENT ON FUNCTION latch.sign_in_with_password(uuid, boolean, inet, text, text, text[], boolean, inet) IS
  'Call when the password was right: finish_login_attempt for an account. The outcome is signed_in; second_step_due, '
  'whose step is mail if a code must confirm this browser; or breach_check_due, if the breach check did not answer '
  'and the account has no second step. No row means do not sign in. can_mail says that the server sends mail, and '
  'trusted_ip is client_ip unless the request had a forwarding header that was not believed.';
REVOKE ALL ON FUNCTION latch.sign_in_with_password(uuid, boolean, inet, text, text, text[], boolean, inet) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.sign_in_with_password(uuid, boolean, inet, text, text, text[], boolean, inet)
  TO latch_server;
