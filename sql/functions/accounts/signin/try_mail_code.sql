CREATE OR REPLACE FUNCTION latch.try_mail_code(
  pending_token text, code text, client_ip inet, trusted_ip inet, user_agent text, presented_session text,
  device_tokens text[])
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_awaiting_code(pending_token);
  v_device text;
BEGIN
  IF v_account.id IS NULL THEN
    RETURN QUERY SELECT * FROM latch._step_not_offered(pending_token, 'mail');
    RETURN;
  END IF;
  v_device := latch._redeem_account_code(v_account.email, code, trusted_ip);
  IF v_device IS NULL THEN
    RETURN NEXT latch._refused_sign_in(v_account.id, v_account.email, 'wrong');
    RETURN;
  END IF;
  DELETE FROM latch.pending_sign_ins p WHERE p.token_hash = latch._token_hash(pending_token);
  -- A code is no second factor, so the session's methods stay as they are.
  RETURN NEXT latch._open_session(v_account, '{pwd}', client_ip, user_agent, presented_session,
                                  v_device || device_tokens);
END
$$;

COMMENT ON FUNCTION latch.try_mail_code(text, text, inet, inet, text, text, text[]) IS
  'Completes a pending sign-in with a mailed code, which needs no claim. The outcome is signed_in, wrong or '
  'not_offered. No row if the pending token has ended.';
REVOKE ALL ON FUNCTION latch.try_mail_code(text, text, inet, inet, text, text, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.try_mail_code(text, text, inet, inet, text, text, text[]) TO latch_server;
