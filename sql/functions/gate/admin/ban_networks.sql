CREATE OR REPLACE FUNCTION latch.ban_networks(networks cidr[], duration interval DEFAULT NULL, reason text DEFAULT NULL)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_count bigint := latch._store_bans(networks, duration, reason);
BEGIN
  INSERT INTO latch.admin_actions (action, policy, detail, reason)
  VALUES ('ban_networks', '', jsonb_build_object('networks', v_count, 'duration', duration), reason);
  RETURN v_count;
END
$$;

COMMENT ON FUNCTION latch.ban_networks(cidr[], interval, text) IS
  'ban_network for a whole list, with one row in admin_log. Returns how many different networks it holds.';
REVOKE ALL ON FUNCTION latch.ban_networks(cidr[], interval, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.ban_networks(cidr[], interval, text) TO latch_admin;
