CREATE OR REPLACE FUNCTION latch._hold_attempt(attempt uuid, policy_name text, spelling text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM FROM latch.attempt_log t
  WHERE t.id = attempt AND t.policy = policy_name AND t.login = spelling AND latch._is_open(t)
  FOR UPDATE;
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch._hold_attempt(uuid, text, text) IS
  'Private. Locks an open attempt of this login and policy, so that it cannot be withdrawn. False if there is none.';
REVOKE ALL ON FUNCTION latch._hold_attempt(uuid, text, text) FROM PUBLIC;
