CREATE OR REPLACE FUNCTION latch._site_part(site_limit integer)
RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN greatest(10, site_limit / 10);

COMMENT ON FUNCTION latch._site_part(integer) IS
  'Private. How much of a site quota one address may use.';
REVOKE ALL ON FUNCTION latch._site_part(integer) FROM PUBLIC;
