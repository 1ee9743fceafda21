CREATE OR REPLACE VIEW latch.alerts AS
WITH by_login AS (
  SELECT n.policy, n.login_key, p.guessing_failures,
         CASE WHEN starts_with(n.login_key, 'SHA256:') THEN min(n.login) ELSE n.login_key END AS login,
         bool_or(n.cleared_at IS NOT NULL) AS succeeded,
         count(*) FILTER (WHERE n.cleared_at IS NULL) AS failures,
         array_agg(n.client_ip) FILTER (WHERE n.cleared_at IS NULL) AS client_ips,
         min(n.at) FILTER (WHERE n.cleared_at IS NULL) AS first_at,
         max(n.at) FILTER (WHERE n.cleared_at IS NULL) AS last_at
  FROM latch._newest_attempts n JOIN latch.policies p ON p.name = n.policy
  WHERE n.at > statement_timestamp() - p.alert_window AND n.login_key IS NOT NULL
    AND n.confirmation IS DISTINCT FROM 'asked' -- It has neither failed nor succeeded.
  GROUP BY n.login_key, n.policy, p.guessing_failures
  HAVING (n.policy, n.login_key) NOT IN (SELECT s.policy, s.login_key FROM latch._stale_logins_now s)
), seldom_stale AS (
  -- Stale clients that fail too seldom to be listed. An attack brings too many logins to judge them all.
  SELECT f.policy, f.login_key
  FROM (SELECT * FROM by_login l WHERE NOT l.succeeded AND (l.failures < l.guessing_failures) IS NOT FALSE
        LIMIT 200) f
  WHERE EXISTS (SELECT FROM latch._stale_failures s
                WHERE (s.login_key, s.policy, s.at) = (f.login_key, f.policy, f.last_at) OFFSET 0)
), tried AS (
  SELECT * FROM by_login l WHERE (l.policy, l.login_key) NOT IN (SELECT s.policy, s.login_key FROM seldom_stale s)
), counts AS (
  -- sqlc reads a union's types from its first branch, so the null goes there.
  SELECT 'stuffing'::text AS kind, f.policy, NULL::text AS login, sum(f.failures) AS failures, count(*) AS logins,
         (SELECT count(*) FROM tried a WHERE a.policy = f.policy) AS logins_tried,
         (SELECT count(DISTINCT ip) FROM tried a, unnest(a.client_ips) ip
          WHERE a.policy = f.policy AND NOT a.succeeded) AS addresses,
         min(f.first_at) AS first_at, max(f.last_at) AS last_at
  FROM tried f WHERE NOT f.succeeded AND (f.policy, f.login) NOT IN (
    SELECT e.policy, e.login FROM latch.policies p
    JOIN latch.attack_log e ON (e.policy, e.kind) = (p.name, 'stale_client')
    WHERE e.last_at > statement_timestamp() - p.alert_window AND e.login IS NOT NULL)
  GROUP BY f.policy
  UNION ALL
  SELECT 'guessing', g.policy, g.login, g.failures, 1, 1,
         (SELECT count(DISTINCT ip) FROM unnest(g.client_ips) ip), g.first_at, g.last_at
  FROM tried g WHERE g.failures >= g.guessing_failures
  UNION ALL
  -- In a flood the newest attempts are only part of the window, and prune has counted the whole.
  SELECT CASE WHEN c.attack_id IS NULL THEN 'stuffing' ELSE 'guessing' END, c.policy, named.login, c.failures,
         c.logins, c.logins_tried, c.addresses, c.first_at, c.last_at
  FROM latch.alert_counts c,
       LATERAL (SELECT (SELECT e.login FROM latch.attack_log e WHERE e.id = c.attack_id) AS login) named
  WHERE c.attack_id IS NULL OR named.login IS NOT NULL
)
-- The two counts of one attack overlap, so they cannot be added.
SELECT c.kind::text AS kind, c.policy, c.login, max(c.failures)::integer AS failures, max(c.logins)::integer AS logins,
       max(c.addresses)::integer AS addresses,
       min(c.first_at)::timestamptz AS first_at, max(c.last_at)::timestamptz AS last_at
FROM counts c JOIN latch.policies p ON p.name = c.policy
WHERE c.last_at > statement_timestamp() - p.alert_window
  AND CASE c.kind WHEN 'guessing' THEN c.failures >= p.guessing_failures
      ELSE c.logins >= p.stuffing_logins AND c.logins >= coalesce(p.stuffing_share, 0) * c.logins_tried END
GROUP BY c.kind, c.policy, c.login;

COMMENT ON VIEW latch.alerts IS
  'Attacks within each policy''s alert_window. latch.attacks has the earlier ones. An alert refuses nothing. It '
  'cannot count a refusal that moved no counter, which is not logged, nor attempts that prune has removed. It '
  'reads the newest 20,000 attempts. If the window holds more, it adds what the last prune counted in all of it: '
  'stuffing, and each policy''s 1,000 most guessed logins. It leaves out latch.stale_clients.';
COMMENT ON COLUMN latch.alerts.kind IS
  'guessing: many failures on one login. stuffing: many logins that failed and did not succeed, one row a policy.';
COMMENT ON COLUMN latch.alerts.policy IS 'The policy under attack, whose thresholds were met.';
COMMENT ON COLUMN latch.alerts.login IS
  'The folded login, or one spelling of a very long one. Null for stuffing. It may be anything a stranger typed.';
COMMENT ON COLUMN latch.alerts.failures IS 'Logged attempts that were not cleared, refused ones included.';
COMMENT ON COLUMN latch.alerts.logins IS 'How many logins they tried.';
COMMENT ON COLUMN latch.alerts.addresses IS 'How many addresses they came from.';
COMMENT ON COLUMN latch.alerts.first_at IS 'The earliest of them.';
COMMENT ON COLUMN latch.alerts.last_at IS 'The latest of them.';
GRANT SELECT ON latch.alerts TO latch_monitor, latch_support, latch_admin;
