CREATE OR REPLACE FUNCTION latch.unlock_address(client_ip inet, policy text DEFAULT 'login')
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_host inet := latch._plain_address(client_ip);
  v_changed boolean;
BEGIN
  IF v_host IS NULL THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the address is null', HINT = 'Pass an address from latch.limited_addresses.';
  END IF;

  -- The address's own quota has the empty key, so it is locked first, as the claim does.
  DELETE FROM latch.quotas gone WHERE (gone.login_key, gone.network, gone.policy, gone.device_id) IN (
    SELECT q.login_key, q.network, q.policy, q.device_id FROM latch.quotas q
    WHERE q.network = latch._network_of(v_host) AND q.policy = v_rules.name
    ORDER BY q.login_key FOR UPDATE);
  v_changed := FOUND;
  DELETE FROM latch.site_addresses a WHERE (a.network, a.policy) = (latch._network_of(v_host), v_rules.name);
  v_changed := v_changed OR FOUND;

  INSERT INTO latch.admin_actions (action, policy, client_ip, detail)
  VALUES ('unlock_address', v_rules.name, v_host, jsonb_build_object('changed', v_changed));
  RETURN v_changed;
END
$$;

COMMENT ON FUNCTION latch.unlock_address(inet, text) IS
  'Drops the quotas of an address (for IPv6, of its /56), and gives it its part of the site quota afresh. False if '
  'there was nothing to drop.';
REVOKE ALL ON FUNCTION latch.unlock_address(inet, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.unlock_address(inet, text) TO latch_support, latch_admin;
