CREATE OR REPLACE FUNCTION latch._add_device(rules latch.policies, spelling text, is_offer boolean)
RETURNS text
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_login text COLLATE "C" := spelling;
  v_key text COLLATE "C" := latch._login_key(spelling);
  v_token text := latch._new_token();
  v_cutoff timestamptz;
BEGIN
  IF v_key IS NULL OR rules.max_devices = 0 THEN
    RETURN NULL;
  END IF;

  -- Make simultaneous sign-ins take turns. Otherwise each would see room for one more device.
  PERFORM latch._lock_devices(rules.name, v_key);
  v_cutoff := latch._device_cutoff(rules, clock_timestamp());

  IF is_offer THEN
    -- An offer evicts only expired or revoked tokens, and an earlier offer that was never used.
    DELETE FROM latch.devices WHERE id IN (
      SELECT d.id FROM latch.devices d
      WHERE (d.login_key, d.policy, d.login) = (v_key, rules.name, v_login)
        AND (d.created_at <= v_cutoff OR d.offered AND d.presented_at IS NULL)
      ORDER BY d.id FOR UPDATE);
    IF rules.max_devices <= (SELECT count(*) FROM latch.devices d
                             WHERE (d.login_key, d.policy, d.login) = (v_key, rules.name, v_login)) THEN
      RETURN NULL;
    END IF;
  ELSE
    -- Make room by dropping expired and revoked devices, then those that never came back (an offer first), then the
    -- longest unused.
    DELETE FROM latch.devices WHERE id IN (
      SELECT d.id FROM latch.devices d
      WHERE d.id IN (
        SELECT k.id FROM latch.devices k
        WHERE (k.login_key, k.policy, k.login) = (v_key, rules.name, v_login)
        ORDER BY k.created_at > v_cutoff DESC, k.presented_at DESC NULLS LAST, k.offered, k.id DESC
        OFFSET rules.max_devices - 1)
      ORDER BY d.id FOR UPDATE);
  END IF;

  INSERT INTO latch.devices (token_hash, policy, login, login_key, created_at, offered)
  VALUES (latch._token_hash(v_token), rules.name, v_login, v_key, clock_timestamp(), is_offer);
  RETURN v_token;
END
$$;

COMMENT ON FUNCTION latch._add_device(latch.policies, text, boolean) IS
  'Private. Makes room for a new device of this exact spelling, and returns its token. Null if it may have none.';
REVOKE ALL ON FUNCTION latch._add_device(latch.policies, text, boolean) FROM PUBLIC;
