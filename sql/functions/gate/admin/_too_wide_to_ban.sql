CREATE OR REPLACE FUNCTION latch._too_wide_to_ban(networks cidr[])
RETURNS SETOF latch.ban_problem_result
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN QUERY
  SELECT n.place::integer, format('%s is too wide to ban: the most is a /8, or an IPv6 /19', n.network)
  FROM unnest(networks) WITH ORDINALITY n (network, place)
  WHERE masklen(n.network) < CASE family(n.network) WHEN 4 THEN 8 ELSE 19 END
  ORDER BY n.place;
END
$$;

COMMENT ON FUNCTION latch._too_wide_to_ban(cidr[]) IS
  'Private. The place in the list of each network that is too wide to ban, and the words that say so. Pass each '
  'through _plain_network first.';
REVOKE ALL ON FUNCTION latch._too_wide_to_ban(cidr[]) FROM PUBLIC;
