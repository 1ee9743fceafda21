CREATE OR REPLACE FUNCTION latch.remember_device(login text, policy text DEFAULT 'login')
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_login text COLLATE "C" := login;
  v_key text COLLATE "C" := latch._login_key(login);
  v_token text := latch._new_token();
BEGIN
  IF v_key IS NULL OR v_rules.max_devices = 0 THEN
    RETURN NULL;
  END IF;

  -- Make simultaneous sign-ins take turns. Otherwise each would see room for one more device.
  PERFORM latch._lock_devices(v_rules.name, v_key);

  -- Make room by dropping expired and revoked devices, then those that never came back (scripts, private windows),
  -- then the longest unused.
  DELETE FROM latch.devices WHERE id IN (
    SELECT d.id FROM latch.devices d
    WHERE d.id IN (
      SELECT k.id FROM latch.devices k
      WHERE (k.login_key, k.policy, k.login) = (v_key, v_rules.name, v_login)
      ORDER BY k.created_at > latch._device_cutoff(v_rules, clock_timestamp()) DESC,
               k.presented_at DESC NULLS LAST, k.id DESC
      OFFSET v_rules.max_devices - 1)
    ORDER BY d.id FOR UPDATE);

  INSERT INTO latch.devices (token_hash, policy, login, login_key, created_at)
  VALUES (latch._token_hash(v_token), v_rules.name, v_login, v_key, clock_timestamp());
  RETURN v_token;
END
$$;

COMMENT ON FUNCTION latch.remember_device(text, text) IS
  'Call after a complete sign-in: returns a token for a cookie, which gives that browser a budget of its own. Null if '
  'the policy has no known devices.';
REVOKE ALL ON FUNCTION latch.remember_device(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.remember_device(text, text) TO latch_app, latch_server;
