CREATE OR REPLACE FUNCTION latch._seconds_until(moment timestamptz)
RETURNS integer
LANGUAGE sql VOLATILE
RETURN greatest(1, ceil(date_part('epoch', moment - clock_timestamp())))::integer;

COMMENT ON FUNCTION latch._seconds_until(timestamptz) IS
  'Private. A wait in whole seconds, rounded up, at least 1.';
REVOKE ALL ON FUNCTION latch._seconds_until(timestamptz) FROM PUBLIC;
