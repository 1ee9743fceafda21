CREATE OR REPLACE FUNCTION latch._policy_locked(policy text)
RETURNS latch.policies
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM FROM latch.policies p WHERE p.name = policy COLLATE "C" FOR NO KEY UPDATE;
  RETURN latch._policy_named(policy);
END
$$;

COMMENT ON FUNCTION latch._policy_locked(text) IS
  'Private. The policy, locked so that changes to its siege and its site quota take turns. Claims do not wait for '
  'this lock.';
REVOKE ALL ON FUNCTION latch._policy_locked(text) FROM PUBLIC;
