CREATE OR REPLACE VIEW latch._stale_failures AS
SELECT t.policy, t.login_key, t.at, judged.network
FROM latch.attempt_log t JOIN latch.policies p ON p.name = t.policy, LATERAL (
  SELECT (array_agg(n.network ORDER BY n.failures DESC) FILTER (WHERE n.is_own))[1] AS network
  FROM (
    SELECT g.network, g.failures, CASE WHEN 4 * g.failures < sum(g.failures) OVER () THEN false ELSE EXISTS (
      SELECT FROM latch._own_addresses own
      WHERE (own.login_key, own.policy, own.network) = (t.login_key, t.policy, g.network) AND own.at < g.first_at
      OFFSET 0) END AS is_own
    FROM (
      SELECT network(set_masklen(f.client_ip, CASE family(f.client_ip) WHEN 4 THEN 32 ELSE 56 END)) AS network,
             count(*) AS failures, min(f.at) AS first_at
      FROM (SELECT r.at, r.client_ip FROM latch.attempt_log r
            WHERE r.login_key = t.login_key AND r.at > t.at - p.alert_window AND r.at <= t.at AND r.policy = t.policy
              AND r.cleared_at IS NULL LIMIT 1000) f
      GROUP BY 1) g
    OFFSET 0) n
  HAVING sum(n.failures) < 1000 AND coalesce(sum(n.failures) FILTER (WHERE NOT n.is_own), 0)
                                    < least(p.guessing_failures, sum(n.failures) / 2)) judged
WHERE t.cleared_at IS NULL;

COMMENT ON VIEW latch._stale_failures IS
  'Private. Each failure that ends an alert window of a probable stale client: most of the login''s failures came from '
  'its own addresses, and the rest are too few for an alert. So a stale client hides no guesser. It is a view so that '
  'public views can use it. Look it up by login_key and at.';
