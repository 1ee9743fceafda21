CREATE OR REPLACE FUNCTION latch._in_utc(moment timestamptz)
RETURNS text
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS "UTC"');
END
$$;

COMMENT ON FUNCTION latch._in_utc(timestamptz) IS
  'Private. A time for a sentence, the same whatever the session''s settings.';
REVOKE ALL ON FUNCTION latch._in_utc(timestamptz) FROM PUBLIC;
