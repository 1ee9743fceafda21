CREATE OR REPLACE FUNCTION latch._per_hour(amount numeric, span interval)
RETURNS numeric
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN span = '0' THEN 'Infinity' ELSE amount * 3600 / extract(epoch FROM span) END;

COMMENT ON FUNCTION latch._per_hour(numeric, interval) IS
  'Private. A count over a span of time, as a rate an hour. Infinity if the span is 0.';
REVOKE ALL ON FUNCTION latch._per_hour(numeric, interval) FROM PUBLIC;
