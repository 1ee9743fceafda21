CREATE OR REPLACE FUNCTION latch.ban_networks(networks cidr[], duration interval DEFAULT NULL, reason text DEFAULT NULL)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_count bigint := latch._store_bans(
    ARRAY(SELECT n FROM unnest(networks) n WHERE NOT latch._left_out_of_lists(n)), duration, reason,
    may_shorten => false);
BEGIN
  INSERT INTO latch.admin_actions (action, policy, detail, reason)
  VALUES ('ban_networks', '', jsonb_build_object('networks', v_count, 'duration', duration), reason);
  RETURN v_count;
END
$$;

COMMENT ON FUNCTION latch.ban_networks(cidr[], interval, text) IS
  'ban_network for a whole list, with one row in admin_log. It never shortens a ban, and leaves out every network '
  'that touches a private, shared or special range. Returns how many different networks are left, all now banned.';
REVOKE ALL ON FUNCTION latch.ban_networks(cidr[], interval, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.ban_networks(cidr[], interval, text) TO latch_admin;
