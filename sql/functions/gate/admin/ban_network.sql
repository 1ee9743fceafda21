CREATE OR REPLACE FUNCTION latch.ban_network(network cidr, duration interval DEFAULT NULL, reason text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  PERFORM latch._store_bans(ARRAY[network], duration, reason, may_shorten => true);
  INSERT INTO latch.admin_actions (action, policy, client_ip, detail, reason)
  VALUES ('ban_network', '', latch._plain_network(network), jsonb_build_object('duration', duration), reason);
END
$$;

COMMENT ON FUNCTION latch.ban_network(cidr, interval, text) IS
  'Refuses every claim from a network, under every policy, unless it has a known device or is from an allowed '
  'network. A null duration has no end. It replaces an earlier ban of the same network, even a longer one, and '
  'keeps that ban''s reason if given none. Error 22023 if the network is wider than /8, or /19 for IPv6.';
REVOKE ALL ON FUNCTION latch.ban_network(cidr, interval, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.ban_network(cidr, interval, text) TO latch_admin;
