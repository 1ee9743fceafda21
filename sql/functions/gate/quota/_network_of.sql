CREATE OR REPLACE FUNCTION latch._network_of(address inet)
RETURNS cidr
LANGUAGE sql IMMUTABLE
RETURN network(set_masklen(address, CASE family(address) WHEN 4 THEN 32 ELSE 56 END));

COMMENT ON FUNCTION latch._network_of(inet) IS
  'Private. What a plain address counts as: itself, or its /56 if it is IPv6.';
REVOKE ALL ON FUNCTION latch._network_of(inet) FROM PUBLIC;
