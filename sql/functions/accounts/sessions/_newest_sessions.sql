CREATE OR REPLACE FUNCTION latch._newest_sessions(account uuid, opened_after timestamptz)
RETURNS SETOF latch.sessions
LANGUAGE plpgsql STABLE ROWS 10
SET enable_sort = off
AS $$
DECLARE
  v_after timestamptz :=
    greatest(opened_after, (SELECT a.sessions_ended_at FROM latch.accounts a WHERE a.id = account), '-infinity');
BEGIN
  -- Sorting is off so that this walks the index and stops, even if the planner expects the account to have few.
  RETURN QUERY
  SELECT * FROM latch.sessions s WHERE s.account_id = account AND s.created_at > v_after
  ORDER BY s.created_at DESC LIMIT 2000;
END
$$;

COMMENT ON FUNCTION latch._newest_sessions(uuid, timestamptz) IS
  'Private. Up to 2,000 of an account''s stored sessions, live or not: twice the highest cap. It bounds the work on '
  'an account that has more, from before there was a cap.';
REVOKE ALL ON FUNCTION latch._newest_sessions(uuid, timestamptz) FROM PUBLIC;
