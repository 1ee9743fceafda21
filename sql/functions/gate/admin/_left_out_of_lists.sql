CREATE OR REPLACE FUNCTION latch._left_out_of_lists(network cidr)
RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_network cidr := latch._plain_network(network);
BEGIN
  IF NOT v_network && ANY (latch._special_networks()) THEN
    RETURN false;
  END IF;
  RETURN v_network <<= ANY (latch._special_networks())
    OR NOT EXISTS (SELECT FROM latch._too_wide_to_ban(ARRAY[v_network]));
END
$$;

COMMENT ON FUNCTION latch._left_out_of_lists(cidr) IS
  'Private. Whether a list passes over this network, because it touches a special range. One such as 0.0.0.0/0, which '
  'is too wide and also holds public addresses, is not passed over, so that it is refused.';
REVOKE ALL ON FUNCTION latch._left_out_of_lists(cidr) FROM PUBLIC;
