CREATE OR REPLACE FUNCTION latch.finish_login_attempt(
  attempt uuid, client_ip inet DEFAULT NULL, can_mail boolean DEFAULT true, second_step boolean DEFAULT false,
  keeps_cookies boolean DEFAULT true)
RETURNS SETOF latch.finish_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
AS $$
DECLARE
  v_attempt latch.attempt_log;
  v_rules latch.policies;
  v_confirmation text;
  v_result latch.finish_result;
BEGIN
  IF num_nulls(can_mail, second_step, keeps_cookies) > 0 THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'can_mail, second_step or keeps_cookies is null', HINT = 'Pass true or false, or leave it out.';
  END IF;
  SELECT * INTO v_attempt FROM latch.attempt_log t WHERE t.id = attempt AND latch._is_open(t) FOR UPDATE;
  IF NOT FOUND THEN
    v_result.outcome := 'refused';
    RETURN NEXT v_result;
    RETURN;
  END IF;

  -- The first reason that lets this attempt through. Only an attempt that needs the waiver spends it.
  v_rules := latch._policy_named(v_attempt.policy);
  IF second_step THEN
    v_confirmation := 'second_step';
  ELSIF v_attempt.device_id <> 0 THEN
    v_confirmation := 'known_device';
  ELSIF latch._is_familiar(v_rules, v_attempt.login, client_ip) THEN
    v_confirmation := 'familiar_address';
  ELSIF NOT can_mail THEN
    v_confirmation := 'cannot_mail';
  ELSIF NOT (v_rules.confirm_strangers AND v_rules.enforced) THEN
    v_confirmation := 'would_ask';
  ELSIF latch._spend_waiver(v_rules, v_attempt.login) THEN
    v_confirmation := 'waived';
  ELSE
    v_confirmation := 'asked';
  END IF;
  UPDATE latch.attempt_log t SET confirmation = v_confirmation WHERE t.id = attempt;
  PERFORM latch.clear_login_attempt(attempt); -- It cannot fail: the attempt is open, and this call holds it.

  -- A right password alone earns neither a device nor a familiar address, or a thief's second try would get in.
  IF v_confirmation = 'second_step' THEN
    v_result.outcome := 'second_step';
  ELSIF v_confirmation = 'asked' THEN
    v_result.outcome := 'confirm';
    v_result.code := latch._earn_code(v_rules, v_attempt.login, attempt);
  ELSE
    v_result.outcome := 'signed_in';
    PERFORM latch._make_familiar(v_rules, v_attempt.login, client_ip);
    IF v_attempt.device_id = 0 THEN
      v_result.device_token := latch._add_device(v_rules, v_attempt.login, is_offer => NOT keeps_cookies);
    END IF;
  END IF;
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.finish_login_attempt(uuid, inet, boolean, boolean, boolean) IS
  'Call when the password was right. It clears the attempt as clear_login_attempt does, and decides whether that is '
  'enough: a browser and an address that the login has never used must confirm with a mailed code. A pass or an '
  'exempt network does not spare it. latch.finish_result describes the columns. Pass client_ip only if you trust it, '
  'so not for a request with a forwarding header that you do not believe. can_mail is false for an account that you '
  'cannot mail, which is then let through. second_step is true for an account with a second factor of its own: ask '
  'for that, and then call remember_device. keeps_cookies is false for a client that may keep none, whose device is '
  'made as by offer_device.';
REVOKE ALL ON FUNCTION latch.finish_login_attempt(uuid, inet, boolean, boolean, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.finish_login_attempt(uuid, inet, boolean, boolean, boolean) TO latch_app, latch_server;
