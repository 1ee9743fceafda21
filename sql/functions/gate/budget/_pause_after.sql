CREATE OR REPLACE FUNCTION latch._pause_after(delays interval[], failures integer)
RETURNS interval
LANGUAGE sql IMMUTABLE
RETURN nullif(delays[least(failures, cardinality(delays))], interval '0');

COMMENT ON FUNCTION latch._pause_after(interval[], integer) IS
  'Private. The pause that this many failures earn, or null.';
REVOKE ALL ON FUNCTION latch._pause_after(interval[], integer) FROM PUBLIC;
