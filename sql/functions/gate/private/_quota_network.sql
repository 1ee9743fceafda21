CREATE OR REPLACE FUNCTION latch._quota_network(host inet, device bigint)
RETURNS cidr
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN device = 0 THEN latch._network_of(host) ELSE '::/0' END;

COMMENT ON FUNCTION latch._quota_network(inet, bigint) IS
  'Private. The network that a quota is kept under. A known device has one quota wherever it is.';
REVOKE ALL ON FUNCTION latch._quota_network(inet, bigint) FROM PUBLIC;
