CREATE OR REPLACE FUNCTION latch._end_of_span(since timestamptz, until timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_until timestamptz := coalesce(until, now());
BEGIN
  IF (isfinite(since) AND isfinite(v_until) AND since <= v_until) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'since is not a time before until', HINT = 'Pass a start such as now() - interval ''1 day''.';
  END IF;
  RETURN v_until;
END
$$;

COMMENT ON FUNCTION latch._end_of_span(timestamptz, timestamptz) IS
  'Private. The end of a report''s span: until, or now if that is null. Error 22023 unless since is a time before it.';
REVOKE ALL ON FUNCTION latch._end_of_span(timestamptz, timestamptz) FROM PUBLIC;
