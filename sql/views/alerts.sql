CREATE OR REPLACE VIEW latch.alerts AS
WITH recent AS (
  SELECT t.at, t.policy, t.login, t.login_key, t.client_ip, t.cleared_at
  FROM latch.attempt_log t
  WHERE t.at > (SELECT statement_timestamp() - max(alert_window) FROM latch.policies)
    -- With a bound on both sides, the planner expects few rows and uses the index.
    AND t.at < (SELECT timestamptz 'infinity')
), tried AS (
  SELECT n.policy, p.guessing_failures,
         CASE WHEN starts_with(n.login_key, 'SHA256:') THEN min(n.login) ELSE n.login_key END AS login,
         bool_or(n.cleared_at IS NOT NULL) AS succeeded,
         count(*) FILTER (WHERE n.cleared_at IS NULL) AS failures,
         array_agg(n.client_ip) FILTER (WHERE n.cleared_at IS NULL) AS client_ips,
         min(n.at) FILTER (WHERE n.cleared_at IS NULL) AS first_at,
         max(n.at) FILTER (WHERE n.cleared_at IS NULL) AS last_at
  FROM recent n JOIN latch.policies p ON p.name = n.policy
  WHERE n.at > statement_timestamp() - p.alert_window AND n.login_key IS NOT NULL
  GROUP BY n.login_key, n.policy, p.guessing_failures
)
-- sqlc reads a union's types from its first branch, so the null goes there.
SELECT 'stuffing'::text AS kind, f.policy, NULL::text AS login,
       sum(f.failures)::integer AS failures, count(*)::integer AS logins,
       (SELECT count(DISTINCT ip) FROM tried a, unnest(a.client_ips) ip
        WHERE a.policy = f.policy AND NOT a.succeeded)::integer AS addresses,
       min(f.first_at)::timestamptz AS first_at, max(f.last_at)::timestamptz AS last_at
FROM tried f JOIN latch.policies p ON p.name = f.policy
WHERE NOT f.succeeded
GROUP BY f.policy, p.stuffing_logins, p.stuffing_share
HAVING count(*) >= p.stuffing_logins
   AND count(*) >= coalesce(p.stuffing_share, 0) * (SELECT count(*) FROM tried a WHERE a.policy = f.policy)
UNION ALL
SELECT 'guessing', g.policy, g.login, g.failures::integer, 1,
       (SELECT count(DISTINCT ip) FROM unnest(g.client_ips) ip)::integer, g.first_at, g.last_at
FROM tried g WHERE g.failures >= g.guessing_failures;

COMMENT ON VIEW latch.alerts IS
  'Attacks within each policy''s alert_window. latch.attacks has the earlier ones. An alert refuses nothing. It '
  'cannot count a refusal that moved no counter, which is not logged, nor attempts that prune has removed.';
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
