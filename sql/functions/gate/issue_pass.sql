CREATE OR REPLACE FUNCTION latch.issue_pass(login text, policy text DEFAULT 'login')
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_key text COLLATE "C" := latch._login_key(login);
  v_token text := latch._new_token();
BEGIN
  IF v_key IS NULL THEN
    RETURN NULL;
  END IF;
  INSERT INTO latch.passes (token_hash, policy, login, login_key, expires_at)
  VALUES (latch._token_hash(v_token), v_rules.name, issue_pass.login, v_key, clock_timestamp() + interval '5 minutes');
  RETURN v_token;
END
$$;

COMMENT ON FUNCTION latch.issue_pass(text, text) IS
  'Call after a CAPTCHA or another proof of your own. Given as device_token within 5 minutes, it lets one claim of '
  'this exact spelling skip the site quota and any siege. Its failure spends no unit of the site quota. Bans and all '
  'other limits still apply. Null if the login is invalid.';
REVOKE ALL ON FUNCTION latch.issue_pass(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.issue_pass(text, text) TO latch_app, latch_server;
