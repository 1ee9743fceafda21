CREATE OR REPLACE FUNCTION latch.forget_login(login text, policy text DEFAULT 'login')
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_login text COLLATE "C" := left(login, 320);
  v_key text COLLATE "C" := latch._login_key(login);
BEGIN
  -- An invalid login has no key, and is found by its text.
  DELETE FROM latch.attempt_log WHERE id IN (
    SELECT t.id FROM latch.attempt_log t
    WHERE (t.login_key = v_key OR t.login_key IS NULL AND t.login = v_login) AND t.policy = v_rules.name
    ORDER BY t.id FOR UPDATE);
  DELETE FROM latch.passes WHERE token_hash IN (
    SELECT p.token_hash FROM latch.passes p WHERE p.login_key = v_key AND p.policy = v_rules.name
    ORDER BY p.token_hash FOR UPDATE);
  DELETE FROM latch.waivers w WHERE w.login_key = v_key AND w.policy = v_rules.name;
  PERFORM latch._drop_quotas(v_rules.name, v_key, NULL);
  PERFORM latch._drop_budgets(v_rules.name, v_key);
  PERFORM latch._drop_recognition(v_rules.name, v_key, NULL);
  DELETE FROM latch.exemptions e WHERE e.login_key = v_key AND e.policy = v_rules.name;
  DELETE FROM latch.unverified_accounts a WHERE a.key_hash = sha256(convert_to(v_login, 'UTF8'));

  UPDATE latch.attack_log a SET login = NULL, login_key = NULL WHERE a.login_key = v_key AND a.policy = v_rules.name;
  UPDATE latch.incidents i SET login = NULL, login_key = NULL, ended_at = coalesce(i.ended_at, clock_timestamp())
  WHERE i.login_key = v_key AND i.policy = v_rules.name;

  -- Keep the admin log's rows, but take the login out of them, and the reason, which may describe the person.
  UPDATE latch.admin_actions a SET login = NULL, login_key = NULL, reason = NULL, detail = a.detail - 'old_login'
  WHERE (a.login_key = v_key OR a.login_key IS NULL AND a.login = v_login) AND a.login IS NOT NULL
    AND a.policy = v_rules.name;
  PERFORM latch._drop_reason_naming(ARRAY[v_login]);
  INSERT INTO latch.admin_actions (action, policy) VALUES ('forget_login', v_rules.name);
END
$$;

COMMENT ON FUNCTION latch.forget_login(text, text) IS
  'Erases a login, in every spelling, from every table of the gate, for one policy. Its rows in admin_log and attacks '
  'stay, without the login. It reads only that login''s rows.';
REVOKE ALL ON FUNCTION latch.forget_login(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.forget_login(text, text) TO latch_admin;
