CREATE OR REPLACE FUNCTION latch._plain_network(network cidr)
RETURNS cidr
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_first inet := latch._plain_address(network);
BEGIN
  IF network IS NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the network is null', HINT = 'Pass one such as 203.0.113.0/24.';
  ELSIF family(v_first) <> family(network) AND masklen(network) >= 96 THEN
    RETURN set_masklen(v_first, masklen(network) - 96);
  END IF;
  RETURN network;
END
$$;

COMMENT ON FUNCTION latch._plain_network(cidr) IS
  'Private. A network as claims are matched against it: an IPv4-mapped or NAT64 one is its IPv4 network. Error 22023 '
  'if it is null.';
REVOKE ALL ON FUNCTION latch._plain_network(cidr) FROM PUBLIC;
