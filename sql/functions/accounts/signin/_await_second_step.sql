CREATE OR REPLACE FUNCTION latch._await_second_step(account latch.accounts, attempt latch.attempt_log)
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
  v_result.second_steps := latch._second_steps(account);
  v_result.pending_token := latch._new_token();
  INSERT INTO latch.pending_sign_ins (token_hash, account_id, expires_at, device_id, network)
  VALUES (latch._token_hash(v_result.pending_token), account.id, clock_timestamp() + interval '5 minutes',
          v_device, v_network);
  RETURN v_result;
END
$$;

COMMENT ON FUNCTION latch._await_second_step(latch.accounts, latch.attempt_log) IS
  'Private. Issues a pending token for a locked account, good for 5 minutes and one success.';
REVOKE ALL ON FUNCTION latch._await_second_step(latch.accounts, latch.attempt_log) FROM PUBLIC;
