CREATE OR REPLACE FUNCTION latch.waive_confirmation(login text, duration interval, policy text DEFAULT 'login')
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_key text COLLATE "C" := latch._login_key(login);
BEGIN
  IF v_key IS NULL THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the login is blank or over 320 characters', HINT = 'Pass the login exactly as the app claims it.';
  END IF;
  INSERT INTO latch.waivers (login_key, policy, login, expires_at)
  VALUES (v_key, v_rules.name, waive_confirmation.login, latch._end_of(duration))
  ON CONFLICT ON CONSTRAINT waivers_pkey DO UPDATE SET expires_at = excluded.expires_at;
  IF latch._called_by_operator() THEN
    PERFORM latch._log_action('waive_confirmation', policy, login, jsonb_build_object('duration', duration));
  END IF;
END
$$;

COMMENT ON FUNCTION latch.waive_confirmation(text, interval, text) IS
  'Within this time, the next right password of this exact spelling that would be asked for a code is not. It is for '
  'someone who has lost their mailbox, or whose password you have just set. A second call replaces the first. '
  'Support''s or an admin''s call is in admin_log.';
REVOKE ALL ON FUNCTION latch.waive_confirmation(text, interval, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.waive_confirmation(text, interval, text)
  TO latch_app, latch_server, latch_support, latch_admin;
