CREATE OR REPLACE FUNCTION latch.check_bans(networks cidr[], as_list boolean DEFAULT true)
RETURNS SETOF latch.ban_problem_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT w.* FROM latch._too_wide_to_ban(ARRAY(
    SELECT latch._plain_network(n.network) FROM unnest(networks) WITH ORDINALITY n (network, place) ORDER BY n.place)) w
  JOIN unnest(networks) WITH ORDINALITY listed (network, place) ON listed.place = w.place
  WHERE NOT (as_list AND latch._left_out_of_lists(listed.network)) ORDER BY w.place;
END
$$;

COMMENT ON FUNCTION latch.check_bans(cidr[], boolean) IS
  'A row for each network that ban_networks would refuse as too wide, with its place in the list, counted from 1. It '
  'bans nothing. With as_list false, it answers for ban_network, which leaves nothing out. Error 22023 if a network '
  'is null.';
REVOKE ALL ON FUNCTION latch.check_bans(cidr[], boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.check_bans(cidr[], boolean) TO latch_admin;
