CREATE OR REPLACE FUNCTION latch._find_attempt(attempt uuid)
RETURNS SETOF latch.attempt_log
LANGUAGE sql STABLE ROWS 1
AS $$
  SELECT * FROM latch.attempt_log t WHERE t.id = attempt
$$;

COMMENT ON FUNCTION latch._find_attempt(uuid) IS
  'Private. The attempt with this id, open or not. No row if it is unknown.';
REVOKE ALL ON FUNCTION latch._find_attempt(uuid) FROM PUBLIC;
