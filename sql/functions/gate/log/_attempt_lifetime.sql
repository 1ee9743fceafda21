CREATE OR REPLACE FUNCTION latch._attempt_lifetime()
RETURNS interval
LANGUAGE sql IMMUTABLE
RETURN interval '5 minutes';

COMMENT ON FUNCTION latch._attempt_lifetime() IS
  'Private. How long after its claim an attempt can be cleared.';
REVOKE ALL ON FUNCTION latch._attempt_lifetime() FROM PUBLIC;
