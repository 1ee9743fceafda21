CREATE OR REPLACE FUNCTION latch.unlock_person(login text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_key text COLLATE "C" := latch._key_for_operator(login);
  v_account latch.accounts;
  v_target record;
  v_changed boolean;
  v_any_changed boolean := false;
BEGIN
  SELECT * INTO v_account FROM latch.accounts a WHERE a.email_key = v_key FOR NO KEY UPDATE;

  FOR v_target IN
    SELECT p.name AS policy, k.key
    FROM latch.policies p, (VALUES (latch._login_key(login)), (v_key), (v_account.id::text)) k (key)
    -- A blocked second step means that someone has the password and has guessed at codes for hours. That someone
    -- may be the caller on the phone, so lifting it takes an unlock_login that names the policy.
    WHERE k.key IS NOT NULL AND NOT EXISTS (
      SELECT FROM latch.login_status(coalesce(k.key, ''), p.name) s
      WHERE p.name IN ('pin', 'recovery', 'totp') AND s.state = 'blocked')
    GROUP BY 1, 2 ORDER BY 1, 2
  LOOP
    v_changed := latch._drop_quotas(v_target.policy, v_target.key, NULL);
    v_changed := latch._drop_budgets(v_target.policy, v_target.key) OR v_changed;
    CONTINUE WHEN NOT v_changed;
    PERFORM latch._log_action('unlock_person', v_target.policy, coalesce(v_account.email, login), '{"changed": true}');
    v_any_changed := true;
  END LOOP;

  IF NOT v_any_changed THEN
    PERFORM latch._log_action('unlock_person', 'login', coalesce(v_account.email, login), '{"changed": false}');
  END IF;
  RETURN v_any_changed;
END
$$;

COMMENT ON FUNCTION latch.unlock_person(text) IS
  'unlock_login under every policy, for a login and for the id of its account, if it has one. A second step that is '
  'blocked stays so. False if nothing was lifted.';
REVOKE ALL ON FUNCTION latch.unlock_person(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.unlock_person(text) TO latch_support, latch_admin;
