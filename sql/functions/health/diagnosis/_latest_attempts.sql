CREATE OR REPLACE FUNCTION latch._latest_attempts(folded text)
RETURNS SETOF latch.attempt_log
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN QUERY SELECT * FROM latch.attempt_log t WHERE t.login_key = folded ORDER BY t.at DESC LIMIT 1000;
END
$$;

COMMENT ON FUNCTION latch._latest_attempts(text) IS
  'Private. The attempts that a diagnosis reads. The limit keeps it quick for a login under attack.';
REVOKE ALL ON FUNCTION latch._latest_attempts(text) FROM PUBLIC;
