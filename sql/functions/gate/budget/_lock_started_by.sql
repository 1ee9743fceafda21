CREATE OR REPLACE FUNCTION latch._lock_started_by(attempt uuid)
RETURNS TABLE (login_key text, until timestamptz)
LANGUAGE sql STABLE ROWS 1
AS $$
  SELECT t.login_key, CASE WHEN (b.streak >= p.max_failures) IS NOT TRUE THEN b.locked_until END
  FROM latch.attempt_log t
  JOIN latch.policies p ON p.name = t.policy
  JOIN latch.budgets b ON (b.login_key, b.policy, b.device_id) = (t.login_key, t.policy, t.device_id)
  WHERE t.id = attempt AND p.enforced
    AND (t.latched AND latch._pause_after(p.delays, b.failures) >= ALL (p.delays) OR b.streak >= p.max_failures)
$$;

COMMENT ON FUNCTION latch._lock_started_by(uuid) IS
  'Private. A row if this attempt started a lock that the owner should hear of: the policy''s longest pause, or a '
  'block, for which until is null.';
REVOKE ALL ON FUNCTION latch._lock_started_by(uuid) FROM PUBLIC;
