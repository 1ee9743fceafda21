CREATE OR REPLACE FUNCTION latch.sign_in_with_recovery_code(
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
BEGIN
  -- This is the comparison, so it spends the attempt's one read.
  IF latch._spend_read(attempt, 'recovery') IS NULL THEN
    RETURN;
  END IF;
  DELETE FROM latch.recovery_codes r WHERE r.account_id = v_account.id AND r.code_hash = typed_hash;
  IF FOUND THEN
    PERFORM latch.clear_login_attempt(attempt);
    PERFORM latch._drop_budgets('totp', v_account.id::text);
    DELETE FROM latch.pending_sign_ins p WHERE p.token_hash = latch._token_hash(pending_token);
    RETURN NEXT latch._open_session(v_account, '{pwd,recovery,mfa}', client_ip, user_agent, presented_session,
                                    device_tokens);
    PERFORM latch._tell_owner(v_account, 'recovery_code_used');
  END IF;
END
$$;

COMMENT ON FUNCTION latch.sign_in_with_recovery_code(uuid, text, bytea, inet, text, text, text[]) IS
  'Spends the recovery code with this hash and the pending token, reopens TOTP, and opens a session. No row means the '
  'attempt has failed.';
REVOKE ALL ON FUNCTION latch.sign_in_with_recovery_code(uuid, text, bytea, inet, text, text, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.sign_in_with_recovery_code(uuid, text, bytea, inet, text, text, text[]) TO latch_server;
