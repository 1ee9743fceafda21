CREATE OR REPLACE VIEW latch._stale_logins_now AS
WITH failing AS (
  SELECT n.policy, n.login_key,
         CASE WHEN starts_with(n.login_key, 'SHA256:') THEN min(n.login) ELSE n.login_key END AS login,
         min(n.at) AS first_at, max(n.at) AS last_at, count(*) AS failures,
         row_number() OVER (ORDER BY count(DISTINCT n.client_ip), n.login_key, n.policy) AS place,
         EXISTS (SELECT FROM latch.attack_log e
                 WHERE (e.login_key, e.policy, e.kind) = (n.login_key, n.policy, 'stale_client')
                   AND e.last_at > statement_timestamp() - p.alert_window) AS recorded
  FROM latch._newest_attempts n JOIN latch.policies p ON p.name = n.policy
  WHERE n.cleared_at IS NULL AND n.at > statement_timestamp() - p.alert_window
  GROUP BY n.login_key, n.policy, p.guessing_failures, p.alert_window HAVING count(*) >= p.guessing_failures
)
SELECT f.policy, f.login_key, f.login, stale.network, f.first_at, f.last_at, f.failures, f.recorded
FROM (SELECT * FROM failing WHERE place <= 100 OR recorded OFFSET 0) f, LATERAL (
  SELECT s.network FROM latch._stale_failures s
  WHERE (s.login_key, s.policy, s.at) = (f.login_key, f.policy, f.last_at) LIMIT 1) stale;

COMMENT ON VIEW latch._stale_logins_now IS
  'Private. The logins whose failures would raise an alert, but are a stale client''s. To bound its cost in an attack, '
  'it judges only those that prune has recorded as such, and the 100 with the fewest addresses.';
