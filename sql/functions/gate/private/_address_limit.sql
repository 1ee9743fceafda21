CREATE OR REPLACE FUNCTION latch._address_limit(rules latch.policies, host inet)
RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN host IS NOT NULL AND NOT host <<= ANY ((rules).exempt_networks) THEN (rules).address_limit END;

COMMENT ON FUNCTION latch._address_limit(latch.policies, inet) IS
  'Private. How many attempts a window this address may make. Null if it has no limit, or is not known.';
REVOKE ALL ON FUNCTION latch._address_limit(latch.policies, inet) FROM PUBLIC;
