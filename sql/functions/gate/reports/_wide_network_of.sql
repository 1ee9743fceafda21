CREATE OR REPLACE FUNCTION latch._wide_network_of(address inet)
RETURNS cidr
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN network(set_masklen(address, CASE family(address) WHEN 4 THEN 16 ELSE 32 END));

COMMENT ON FUNCTION latch._wide_network_of(inet) IS
  'Private. The network that reports group an address under: its /16, or its /32 if it is IPv6.';
REVOKE ALL ON FUNCTION latch._wide_network_of(inet) FROM PUBLIC;
