CREATE OR REPLACE VIEW latch.stale_clients AS
WITH fresh AS (
  -- Those that prune has not recorded yet.
  SELECT n.policy, n.login_key,
         CASE WHEN starts_with(n.login_key, 'SHA256:') THEN min(n.login) ELSE n.login_key END AS login,
         min(n.at) AS first_at, max(n.at) AS last_at, count(*) AS failures
  FROM (SELECT t.at, t.policy, t.login, t.login_key, t.cleared_at FROM latch.attempt_log t
        WHERE t.at > (SELECT statement_timestamp() - max(alert_window) FROM latch.policies)
        ORDER BY t.at DESC LIMIT 5000) n
  JOIN latch.policies p ON p.name = n.policy
  WHERE n.cleared_at IS NULL AND n.at > statement_timestamp() - p.alert_window
  GROUP BY n.policy, n.login_key, p.guessing_failures, p.alert_window
  HAVING count(*) >= p.guessing_failures AND NOT EXISTS (
    SELECT FROM latch.attack_log e
    WHERE (e.login_key, e.policy, e.kind) = (n.login_key, n.policy, 'stale_client')
      AND e.last_at > statement_timestamp() - p.alert_window)
), episodes AS (
  SELECT f.*, false AS recorded FROM fresh f
  UNION ALL
  SELECT e.policy, e.login_key, e.login, e.first_at, e.last_at, e.failures, true
  FROM latch.attack_log e WHERE e.kind = 'stale_client' AND e.login_key IS NOT NULL
)
SELECT e.policy::text AS policy, e.login::text AS login, stale.network::cidr AS network,
       e.first_at::timestamptz AS first_at, e.last_at::timestamptz AS last_at, e.failures::bigint AS failures
FROM episodes e LEFT JOIN LATERAL (
  SELECT s.network FROM latch._stale_failures s
  WHERE (s.login_key, s.policy, s.at) = (e.login_key, e.policy, e.last_at) LIMIT 1) stale ON true
WHERE e.recorded OR stale.network IS NOT NULL;

COMMENT ON VIEW latch.stale_clients IS
  'Each run of failures that would be guessing, but that came from an address where the login had signed in before, '
  'and that 10 logins or fewer use. It is probably an app that retries an old password, and is no attack.';
COMMENT ON COLUMN latch.stale_clients.policy IS 'The policy that it fails under.';
COMMENT ON COLUMN latch.stale_clients.login IS 'The folded login.';
COMMENT ON COLUMN latch.stale_clients.network IS 'The address, or IPv6 /56. Null once the log no longer shows it.';
COMMENT ON COLUMN latch.stale_clients.first_at IS 'Its first failure.';
COMMENT ON COLUMN latch.stale_clients.last_at IS 'Its latest failure, as of the last prune that saw it.';
COMMENT ON COLUMN latch.stale_clients.failures IS 'Logged attempts that were not cleared.';
GRANT SELECT ON latch.stale_clients TO latch_monitor, latch_support, latch_admin;
