CREATE OR REPLACE FUNCTION latch._take_backs_to(folded text)
RETURNS SETOF latch.take_backs
LANGUAGE plpgsql VOLATILE ROWS 1
AS $$
DECLARE
  v_key text COLLATE "C" := folded;
  v_twin text COLLATE "C" := latch._twin_key(folded);
BEGIN
  RETURN QUERY
  SELECT * FROM latch.take_backs t WHERE t.email_key IN (v_key, v_twin) AND t.expires_at > clock_timestamp();
END
$$;

COMMENT ON FUNCTION latch._take_backs_to(text) IS
  'Private. The live take-backs that would restore any spelling of this email.';
REVOKE ALL ON FUNCTION latch._take_backs_to(text) FROM PUBLIC;
