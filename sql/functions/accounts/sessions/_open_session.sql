CREATE OR REPLACE FUNCTION latch._open_session(
  account latch.accounts, methods text[], client_ip inet, user_agent text, presented_session text, device_tokens text[],
  factor_take_back bigint DEFAULT NULL)
RETURNS latch.sign_in_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_result latch.sign_in_result;
  v_agent text := left(coalesce(user_agent, ''), 300);
  v_device latch.devices;
  v_presented latch.sessions;
  v_is_new boolean;
  v_take_back bigint;
BEGIN
  v_result.outcome := 'signed_in';
  v_result.account_id := account.id;
  v_result.email := account.email;
  v_result.methods := methods;
  v_result.device_token := latch._pick_device(account.email, device_tokens);
  IF v_result.device_token IS NULL THEN
    v_result.device_token := latch._add_device(
      latch._policy_named('login'), account.email,
      is_offer => NOT latch._keeps_cookies(account, user_agent, device_tokens));
  END IF;
  v_result.session_token := latch._new_token();

  -- A mailed link makes a browser known to the gate, but it is new to the owner until it has signed in. A live session
  -- shows that too, which matters under a policy that has no known devices.
  v_device := latch._find_device(v_result.device_token);
  SELECT * INTO v_presented FROM latch.sessions s
  WHERE s.token_hash = latch._token_hash(presented_session) AND s.account_id = account.id AND latch._session_is_live(s);
  v_is_new := v_device.signed_in IS NOT TRUE AND v_presented.id IS NULL;

  -- An intruder stays under their first take-back, in the same browser or through a factor that they added.
  v_take_back := latch._inherited_take_back(
    account.id, ARRAY[v_device.take_back_id, v_presented.take_back_id, CASE WHEN v_is_new THEN factor_take_back END]);
  IF v_is_new AND methods = '{pwd}' THEN
    v_take_back := latch._begin_take_back(account, client_ip, v_agent);
  END IF;
  PERFORM latch._note_device_signed_in(account.email_key, v_result.device_token, v_take_back);

  IF account.awaits_first_sign_in THEN
    UPDATE latch.accounts a SET awaits_first_sign_in = false WHERE a.id = account.id;
  ELSIF v_is_new AND v_device.expected IS NOT TRUE THEN
    PERFORM latch._tell_of_new_browser(account, r.email, r.take_back_id, client_ip, v_agent)
    FROM latch._notice_recipients(account, v_take_back) r;
  END IF;

  DELETE FROM latch.sessions s WHERE s.token_hash = latch._token_hash(presented_session);
  PERFORM latch._make_room_for_session(account.id);

  -- Date the session after every cut-off, even if the clock has been set back.
  SELECT greatest(clock_timestamp(), greatest(account.sessions_ended_at, c.opened_until) + interval '1 microsecond')
  INTO v_result.signed_in_at FROM latch.session_cutoffs c;
  INSERT INTO latch.sessions AS s (
    account_id, token_hash, created_at, expires_at, methods, client_ip, user_agent, take_back_id, second_step_at)
  VALUES (account.id, latch._token_hash(v_result.session_token), v_result.signed_in_at,
          v_result.signed_in_at + (SELECT r.lifetime FROM latch.session_rules r),
          _open_session.methods, _open_session.client_ip, v_agent, v_take_back,
          CASE WHEN 'mfa' = ANY (_open_session.methods) THEN clock_timestamp() END)
  RETURNING s.id, s.expires_at INTO v_result.session_id, v_result.session_expires_at;
  RETURN v_result;
END
$$;

COMMENT ON FUNCTION latch._open_session(latch.accounts, text[], inet, text, text, text[], bigint) IS
  'Private. Completes a sign-in: a new session in place of the one presented, a known device, and a mail to the '
  'owner if the browser is new and the account has signed in before. factor_take_back is that of the factor used.';
REVOKE ALL ON FUNCTION latch._open_session(latch.accounts, text[], inet, text, text, text[], bigint) FROM PUBLIC;
