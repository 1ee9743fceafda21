CREATE OR REPLACE FUNCTION latch.unban_network(network cidr)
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
  DELETE FROM latch.bans b WHERE b.network = v_network AND (b.until > clock_timestamp()) IS NOT FALSE;
  v_changed := FOUND;
  INSERT INTO latch.admin_actions (action, policy, client_ip, detail)
  VALUES ('unban_network', '', v_network, jsonb_build_object('changed', v_changed));
  RETURN v_changed;
END
$$;

COMMENT ON FUNCTION latch.unban_network(cidr) IS
  'Lifts the ban of exactly this network. False if it had none. A ban of a wider or narrower network stays.';
REVOKE ALL ON FUNCTION latch.unban_network(cidr) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.unban_network(cidr) TO latch_admin;
