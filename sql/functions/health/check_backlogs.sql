CREATE OR REPLACE FUNCTION latch.check_backlogs()
RETURNS SETOF latch.finding_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  -- A nightly prune is allowed to miss one night.
  v_stale timestamptz := now() - interval '2 days';
BEGIN
  RETURN QUERY
  SELECT format('latch.%s holds rows that expired over 2 days ago', backlog.name),
         'Run latch prune as latch_admin, and schedule it'
  FROM (VALUES
    ('attempt_log', EXISTS (
      SELECT FROM latch.policies p
      JOIN latch.attempt_log t ON t.policy = p.name AND t.at <= v_stale - p.keep_attempts)),
    ('budgets', EXISTS (
      SELECT FROM latch.policies p
      JOIN latch.budgets b ON b.policy = p.name AND b.last_failure_at <= v_stale - p.forget_after
      WHERE p.max_failures IS NULL AND (b.locked_until > v_stale) IS NOT TRUE)),
    ('devices', EXISTS (
      SELECT FROM latch.policies p
      JOIN latch.devices d ON d.policy = p.name AND d.created_at <= v_stale - p.device_lifetime)),
    ('quotas', EXISTS (
      SELECT FROM latch.policies p
      JOIN latch.quotas q ON q.policy = p.name AND q.opened_at <= v_stale - p.rate_window)),
    ('sessions', EXISTS (SELECT FROM latch.sessions s WHERE s.expires_at <= v_stale))) backlog (name, present)
  WHERE backlog.present
  UNION ALL
  SELECT format('mail overdue by more than 15 minutes: %s', count(*)),
         'Check that latch serve is running with --smtp-url or --mail-dir, and read last_error in latch.mail_queue'
  FROM latch.mail m
  WHERE m.state = 'queued'
    AND CASE WHEN m.last_error IS NULL THEN m.due_at ELSE m.queued_at END <= now() - interval '15 minutes'
  HAVING count(*) > 0
  UNION ALL
  SELECT format('dead mail, given up on: %s', count(*)),
         'Mend what last_error in latch.mail_queue names, then: SELECT latch.retry_dead_mail();'
  FROM latch.mail m WHERE m.state = 'dead' HAVING count(*) > 0;
END
$$;

COMMENT ON FUNCTION latch.check_backlogs() IS
  'For latch doctor: expired rows that nobody prunes, and mail that is overdue or dead.';
REVOKE ALL ON FUNCTION latch.check_backlogs() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.check_backlogs() TO latch_monitor, latch_support, latch_admin;
