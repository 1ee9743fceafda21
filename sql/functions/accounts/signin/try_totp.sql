CREATE OR REPLACE FUNCTION latch.try_totp(
  attempt uuid, pending_token text, step bigint, client_ip inet, user_agent text, presented_session text,
  device_tokens text[])
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_of_pending(attempt, 'totp', pending_token);
  v_take_back bigint;
BEGIN
  IF v_account.id IS NULL THEN
    RETURN QUERY SELECT * FROM latch._step_not_offered(pending_token, 'totp');
    RETURN;
  END IF;
  UPDATE latch.factors f SET last_step = step
  WHERE f.account_id = v_account.id AND f.kind = 'totp' AND f.last_step < step
  RETURNING f.take_back_id INTO v_take_back;
  IF FOUND THEN
    PERFORM latch.clear_login_attempt(attempt);
    DELETE FROM latch.pending_sign_ins p WHERE p.token_hash = latch._token_hash(pending_token);
    RETURN NEXT latch._open_session(v_account, '{pwd,otp,mfa}', client_ip, user_agent, presented_session,
                                    device_tokens, v_take_back);
  ELSE
    RETURN NEXT latch._refused_sign_in(v_account.id, v_account.email, 'replayed');
  END IF;
END
$$;

COMMENT ON FUNCTION latch.try_totp(uuid, text, bigint, inet, text, text, text[]) IS
  'Call when a code matched this time step: spends the step and the pending token, and opens a session. The outcome '
  'is signed_in, replayed or not_offered. No row if the attempt or the pending token has ended.';
REVOKE ALL ON FUNCTION latch.try_totp(uuid, text, bigint, inet, text, text, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.try_totp(uuid, text, bigint, inet, text, text, text[]) TO latch_server;
