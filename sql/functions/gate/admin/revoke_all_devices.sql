CREATE OR REPLACE FUNCTION latch.revoke_all_devices(policy text DEFAULT 'login')
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_since timestamptz := (SELECT r.revoked_at FROM latch.device_revocations r WHERE r.policy = v_rules.name);
  v_revoked bigint;
  v_newest timestamptz;
BEGIN
  SELECT count(*), max(d.created_at) INTO v_revoked, v_newest FROM latch.devices d
  WHERE d.policy = v_rules.name AND d.created_at > coalesce(v_since, '-infinity');

  -- Write one row and lock no device, so that no sign-in waits. prune removes the devices later.
  -- The newest device is included even if the clock has been set back since it was made.
  INSERT INTO latch.device_revocations AS r (policy, revoked_at)
  VALUES (v_rules.name, greatest(clock_timestamp(), v_newest))
  ON CONFLICT ON CONSTRAINT device_revocations_pkey DO UPDATE
  SET revoked_at = greatest(r.revoked_at, excluded.revoked_at);

  INSERT INTO latch.admin_actions (action, policy, detail)
  VALUES ('revoke_all_devices', v_rules.name, jsonb_build_object('devices', v_revoked));
  RETURN v_revoked;
END
$$;

COMMENT ON FUNCTION latch.revoke_all_devices(text) IS
  'Makes every device token and familiar address of a policy worthless at once, and returns how many devices there '
  'were. It ends no session, and no sign-in waits for it. prune removes the rows later.';
REVOKE ALL ON FUNCTION latch.revoke_all_devices(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.revoke_all_devices(text) TO latch_admin;
