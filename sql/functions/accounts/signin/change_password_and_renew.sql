CREATE OR REPLACE FUNCTION latch.change_password_and_renew(
  session_id uuid, new_hash text, new_kind text, presented_session text)
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._spend_proof(session_id);
  v_token text := latch._new_token();
  v_result latch.sign_in_result;
BEGIN
  PERFORM latch._replace_password(v_account, new_hash, new_kind, session_id);
  v_result.outcome := 'signed_in';
  v_result.account_id := v_account.id;
  v_result.email := v_account.email;
  v_result.device_token := latch.remember_device(v_account.email);
  PERFORM latch._note_device_signed_in(v_account.email_key, v_result.device_token,
                                       latch._take_back_of_session(session_id));

  -- Only the holder of the old token gets the new one. An access token must not be traded for a session.
  SELECT s.id, s.methods, s.created_at, s.expires_at,
         CASE WHEN s.token_hash = latch._token_hash(presented_session) THEN v_token END
  INTO v_result.session_id, v_result.methods, v_result.signed_in_at, v_result.session_expires_at, v_result.session_token
  FROM latch.sessions s WHERE s.id = session_id;
  UPDATE latch.sessions s SET token_hash = latch._token_hash(v_token) WHERE s.id = session_id;
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.change_password_and_renew(uuid, text, text, text) IS
  'Call after prove_password: sets a new password, ends every other session, replaces this session''s token and makes '
  'this browser a known device. The new token is returned only if the old one was presented.';
REVOKE ALL ON FUNCTION latch.change_password_and_renew(uuid, text, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.change_password_and_renew(uuid, text, text, text) TO latch_server;
