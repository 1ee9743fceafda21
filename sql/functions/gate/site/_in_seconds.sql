CREATE OR REPLACE FUNCTION latch._in_seconds(span interval)
RETURNS interval
LANGUAGE sql IMMUTABLE
RETURN make_interval(secs => date_part('epoch', span));

COMMENT ON FUNCTION latch._in_seconds(interval) IS
  'Private. An interval with its days as 24 hours each, so that adding it does not depend on the time zone.';
REVOKE ALL ON FUNCTION latch._in_seconds(interval) FROM PUBLIC;
