CREATE OR REPLACE FUNCTION latch._await_second_step(
  account latch.accounts, attempt latch.attempt_log, by_mail boolean DEFAULT false)
RETURNS latch.sign_in_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_device bigint := nullif(attempt.device_id, 0);
  v_network inet := CASE WHEN v_device IS NULL THEN latch._network_of(latch._plain_address(attempt.client_ip)) END;
  v_result latch.sign_in_result;
BEGIN
  -- Make room under the cap. Someone who has only the password must not evict the owner while they type a code, so
  -- the places are shared between sources, known devices first.
  DELETE FROM latch.pending_sign_ins WHERE token_hash = ANY (ARRAY(
    SELECT p.token_hash FROM latch.pending_sign_ins p WHERE p.account_id = account.id
    ORDER BY p.expires_at > now() DESC,
             row_number() OVER (PARTITION BY p.device_id, p.network ORDER BY p.expires_at DESC),
             p.device_id IS NULL, p.expires_at DESC
    OFFSET (SELECT r.max_sessions - 1 FROM latch.session_rules r) LIMIT 2000));

  v_result.outcome := 'second_step_due';
  v_result.account_id := account.id;
  v_result.email := account.email;
  v_result.second_steps := CASE WHEN by_mail THEN '{mail}' ELSE latch._second_steps(account) END;
  v_result.pending_token := latch._new_token();
  INSERT INTO latch.pending_sign_ins (token_hash, account_id, expires_at, device_id, network, by_mail)
  VALUES (latch._token_hash(v_result.pending_token), account.id,
          clock_timestamp() + CASE WHEN by_mail THEN interval '15 minutes' ELSE interval '5 minutes' END,
          v_device, v_network, by_mail);
  RETURN v_result;
END
$$;

COMMENT ON FUNCTION latch._await_second_step(latch.accounts, latch.attempt_log, boolean) IS
  'Private. Issues a pending token for a locked account. It is good for one success within 5 minutes, or 15 for a '
  'mailed code.';
REVOKE ALL ON FUNCTION latch._await_second_step(latch.accounts, latch.attempt_log, boolean) FROM PUBLIC;
