CREATE OR REPLACE FUNCTION latch._reset_login(login text, policy text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SET lock_timeout = '1s'
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_login text COLLATE "C" := login;
  v_key text COLLATE "C" := latch._login_key(login);
BEGIN
  -- Withdraw open attempts, so that a request that is still comparing the old password cannot sign in.
  UPDATE latch.attempt_log SET withdrawn = true WHERE id IN (
    SELECT t.id FROM latch.attempt_log t
    WHERE t.login_key = v_key AND t.login = v_login AND t.policy = v_rules.name AND latch._is_open(t)
    ORDER BY t.id FOR UPDATE);
  IF v_key IS NULL THEN
    -- A dry run grants attempts for invalid logins too.
    UPDATE latch.attempt_log SET withdrawn = true WHERE id IN (
      SELECT t.id FROM latch.attempt_log t
      WHERE t.login_key IS NULL AND t.login = v_login AND t.policy = v_rules.name AND latch._is_open(t)
      ORDER BY t.id FOR UPDATE);
  END IF;

  DELETE FROM latch.waivers w WHERE (w.login_key, w.policy, w.login) = (v_key, v_rules.name, v_login);

  -- Drop only this exact spelling's counts. Otherwise the owner of a look-alike login could clear a victim's
  -- limits by resetting their own password.
  PERFORM latch._drop_quotas(v_rules.name, v_key, v_login);
  PERFORM latch._drop_spelling(v_rules, v_login);

  PERFORM latch._drop_recognition(v_rules.name, v_key, v_login);
END
$$;

COMMENT ON FUNCTION latch._reset_login(text, text) IS
  'Private. The work of reset_login, for functions that do it as one step of their own.';
REVOKE ALL ON FUNCTION latch._reset_login(text, text) FROM PUBLIC;
