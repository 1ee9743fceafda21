CREATE OR REPLACE FUNCTION latch._await_second_step(account latch.accounts)
RETURNS latch.sign_in_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_result latch.sign_in_result;
BEGIN
  v_result.outcome := 'second_step_due';
  v_result.account_id := account.id;
  v_result.email := account.email;
  v_result.second_steps := latch._second_steps(account);
  v_result.pending_token := latch._new_token();
  INSERT INTO latch.pending_sign_ins (token_hash, account_id, expires_at)
  VALUES (latch._token_hash(v_result.pending_token), account.id, clock_timestamp() + interval '5 minutes');
  RETURN v_result;
END
$$;

COMMENT ON FUNCTION latch._await_second_step(latch.accounts) IS
  'Private. Issues a pending token, good for 5 minutes and one success.';
REVOKE ALL ON FUNCTION latch._await_second_step(latch.accounts) FROM PUBLIC;
