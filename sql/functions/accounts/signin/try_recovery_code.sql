CREATE OR REPLACE FUNCTION latch.try_recovery_code(
  attempt uuid, pending_token text, typed_hash bytea, client_ip inet, user_agent text, presented_session text,
  device_tokens text[])
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_of_pending(attempt, 'recovery', pending_token);
  v_take_back bigint;
BEGIN
  -- This is the comparison, so it spends the attempt's one read.
  IF latch._spend_read(attempt, 'recovery') IS NULL THEN
    RETURN;
  END IF;
  IF v_account.id IS NULL THEN
    RETURN QUERY SELECT * FROM latch._step_not_offered(pending_token, 'recovery');
    RETURN;
  END IF;
  DELETE FROM latch.recovery_codes r WHERE r.account_id = v_account.id AND r.code_hash = typed_hash
  RETURNING r.take_back_id INTO v_take_back;
  IF FOUND THEN
    PERFORM latch.clear_login_attempt(attempt);
    PERFORM latch._drop_budgets('totp', v_account.id::text);
    DELETE FROM latch.pending_sign_ins p WHERE p.token_hash = latch._token_hash(pending_token);
    RETURN NEXT latch._open_session(
      v_account, '{pwd,recovery,mfa}', client_ip, user_agent, presented_session, device_tokens, v_take_back);
    PERFORM latch._tell_owner(v_account, 'recovery_code_used');
  ELSE
    RETURN NEXT latch._refused_sign_in(v_account.id, v_account.email, 'wrong');
  END IF;
END
$$;

COMMENT ON FUNCTION latch.try_recovery_code(uuid, text, bytea, inet, text, text, text[]) IS
  'Spends the recovery code with this hash and the pending token, reopens TOTP, and opens a session. The outcome is '
  'signed_in, wrong or not_offered. No row if the attempt or the pending token has ended.';
REVOKE ALL ON FUNCTION latch.try_recovery_code(uuid, text, bytea, inet, text, text, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.try_recovery_code(uuid, text, bytea, inet, text, text, text[]) TO latch_server;
