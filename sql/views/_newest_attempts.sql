CREATE OR REPLACE VIEW latch._newest_attempts AS
SELECT t.at, t.policy, t.login, t.login_key, t.client_ip, t.cleared_at, t.confirmation
FROM latch.attempt_log t
WHERE t.at > (SELECT statement_timestamp() - max(alert_window) FROM latch.policies)
  -- With a bound on both sides, the planner expects few rows and uses the index.
  AND t.at < (SELECT timestamptz 'infinity')
-- If the planner saw the number, it might expect fewer rows than that, and read the whole window to sort it.
ORDER BY t.at DESC LIMIT (SELECT 20000);

COMMENT ON VIEW latch._newest_attempts IS
  'Private. What the alerts read of the log: the longest alert window, or its newest 20,000 attempts.';
