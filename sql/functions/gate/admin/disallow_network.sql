CREATE OR REPLACE FUNCTION latch.disallow_network(network cidr)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_network cidr := latch._plain_network(network);
  v_changed boolean;
BEGIN
  DELETE FROM latch.ban_exceptions e WHERE e.network = v_network;
  v_changed := FOUND;
  INSERT INTO latch.admin_actions (action, policy, client_ip, detail)
  VALUES ('disallow_network', '', v_network, jsonb_build_object('changed', v_changed));
  RETURN v_changed;
END
$$;

COMMENT ON FUNCTION latch.disallow_network(cidr) IS
  'Undoes allow_network for exactly this network, so that bans apply there again. False if it was not allowed. It '
  'bans nothing, and a wider or narrower allowed network stays.';
REVOKE ALL ON FUNCTION latch.disallow_network(cidr) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.disallow_network(cidr) TO latch_admin;
