CREATE OR REPLACE FUNCTION latch.revoke_all_devices(policy text DEFAULT 'login')
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_revoked bigint;
BEGIN
  -- Wait for locked rows instead of skipping them: a locked row may be the stolen cookie, in use.
  -- Devices come last in the lock order, and by id. Their budgets come earlier, so they are left to prune.
  DELETE FROM latch.devices WHERE id = ANY (ARRAY(
    SELECT d.id FROM latch.devices d WHERE d.policy = v_rules.name ORDER BY d.id FOR UPDATE));
  GET DIAGNOSTICS v_revoked = ROW_COUNT;

  INSERT INTO latch.admin_actions (action, policy, detail)
  VALUES ('revoke_all_devices', v_rules.name, jsonb_build_object('devices', v_revoked));
  RETURN v_revoked;
END
$$;

COMMENT ON FUNCTION latch.revoke_all_devices(text) IS
  'Makes every device token of a policy worthless, and returns how many there were. It ends no session.';
REVOKE ALL ON FUNCTION latch.revoke_all_devices(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.revoke_all_devices(text) TO latch_admin;
