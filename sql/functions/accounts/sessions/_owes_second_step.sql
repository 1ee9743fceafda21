CREATE OR REPLACE FUNCTION latch._owes_second_step(account latch.accounts, session_id uuid, grace interval)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN latch._second_steps(account) <> '{}' AND NOT EXISTS (
    SELECT FROM latch.sessions s
    WHERE s.id = session_id
      AND s.second_step_at > coalesce(clock_timestamp() - interval '5 minutes' - grace, '-infinity'));
END
$$;

COMMENT ON FUNCTION latch._owes_second_step(latch.accounts, uuid, interval) IS
  'Private. Whether the account has a second step that this session has not taken in the last 5 minutes and the grace '
  'or, given a null grace, ever.';
REVOKE ALL ON FUNCTION latch._owes_second_step(latch.accounts, uuid, interval) FROM PUBLIC;
