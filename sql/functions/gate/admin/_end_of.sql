CREATE OR REPLACE FUNCTION latch._end_of(duration interval)
RETURNS timestamptz
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  IF (duration > '0' AND duration <= '100 years') IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the duration is not between 0 and 100 years', HINT = 'Pass an interval such as ''2 hours''.';
  END IF;
  RETURN clock_timestamp() + duration;
END
$$;

COMMENT ON FUNCTION latch._end_of(interval) IS
  'Private. The moment at which a siege or ban of this duration ends if it begins now. Error 22023 unless the '
  'duration is positive and at most 100 years.';
REVOKE ALL ON FUNCTION latch._end_of(interval) FROM PUBLIC;
