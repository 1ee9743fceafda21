CREATE OR REPLACE VIEW latch.under_attack AS
WITH seen AS (
  SELECT a.kind, a.policy, a.login, a.failures::bigint AS failures, a.logins, a.addresses, a.first_at, a.last_at,
         false AS is_episode
  FROM latch.alerts a
  UNION ALL
  -- A siege's refusals are not logged, so the alerts fade while the attack goes on.
  SELECT 'quota_spent', q.policy, NULL, q.used, 0, 0, statement_timestamp(), statement_timestamp(), false
  FROM latch.site_quotas q WHERE q.site_limit > 0 AND q.used >= q.site_limit
  UNION ALL
  -- An alert sees only its alert_window. An episode that is still open knows the start.
  SELECT e.kind, e.policy, e.login, e.failures, 0, 0, e.first_at, e.last_at, true
  FROM latch.attacks e JOIN latch.policies p ON p.name = e.policy
  WHERE e.last_at > statement_timestamp() - p.alert_window AND e.kind <> 'slow_stuffing'
  UNION ALL
  -- A slow attack raises no alert.
  SELECT e.kind, e.policy, NULL, e.failures, 0, 0, e.first_at, e.last_at, false FROM latch._slow_attacks_now e
), signs AS (
  SELECT s.kind, s.policy, s.login, max(s.failures) FILTER (WHERE NOT s.is_episode) AS failures,
         max(s.logins) AS logins, max(s.addresses) AS addresses, max(s.last_at) AS last_at,
         coalesce(max(s.first_at) FILTER (WHERE s.is_episode), min(s.first_at)) AS first_at,
         max(s.failures) AS all_failures, -- The two counts overlap, so they cannot be added.
         bool_or(s.is_episode) OR s.kind = 'slow_stuffing' AS recorded
  FROM seen s GROUP BY s.kind, s.policy, s.login HAVING NOT bool_and(s.is_episode)
), traced AS (
  -- A wide attack that outlasts a site window is recorded in pieces: a burst of stuffing each time that the quota
  -- refills, and then a siege. So go back to the first of a run of sieges, and then to the burst that caused it.
  SELECT s.*, CASE WHEN s.kind IN ('guessing', 'slow_stuffing') THEN s.first_at ELSE (
    SELECT least(run.began, (
      SELECT min(e.first_at) FROM latch.attacks e
      WHERE (e.policy, e.kind) = (s.policy, 'stuffing') AND e.last_at >= run.began - interval '1 minute'))
    FROM (
      SELECT coalesce(min(lower(sieges)), s.first_at) AS began
      FROM unnest((SELECT range_agg(tstzrange(g.started_at, g.ends_at + p.site_window))
                   FROM latch.sieges g JOIN latch.policies p ON p.name = g.policy
                   WHERE g.policy = s.policy AND NOT g.by_hand)) sieges
      WHERE sieges @> s.first_at) run) END AS since
  FROM signs s
)
SELECT t.kind::text AS kind, t.policy, t.login, t.since::timestamptz AS since,
       (first_value(t.since) OVER (PARTITION BY t.policy ORDER BY t.kind = 'guessing', t.since))::timestamptz
         AS policy_since,
       t.failures::bigint AS failures, t.logins::integer AS logins, t.addresses::integer AS addresses,
       t.first_at::timestamptz AS first_at, t.last_at::timestamptz AS last_at,
       t.all_failures::bigint AS all_failures, t.recorded::boolean AS recorded
FROM traced t;

COMMENT ON VIEW latch.under_attack IS
  'Each alert, slow attack and spent site quota, with its start. A policy is under attack while it has a row. A siege '
  'that an operator chose is no attack.';
COMMENT ON COLUMN latch.under_attack.kind IS 'guessing or stuffing, as in latch.alerts; slow_stuffing; or quota_spent.';
COMMENT ON COLUMN latch.under_attack.policy IS 'The policy under attack.';
COMMENT ON COLUMN latch.under_attack.login IS 'The login that is guessed at, as in latch.alerts.';
COMMENT ON COLUMN latch.under_attack.since IS 'When it began. A wide attack is followed back through its sieges.';
COMMENT ON COLUMN latch.under_attack.policy_since IS 'The since of a wide attack, or else of the earliest guessing.';
COMMENT ON COLUMN latch.under_attack.failures IS
  'As in latch.alerts. For quota_spent, the units used. For slow_stuffing, all of its failures.';
COMMENT ON COLUMN latch.under_attack.logins IS 'As in latch.alerts. 0 for the other kinds.';
COMMENT ON COLUMN latch.under_attack.addresses IS 'As in latch.alerts. 0 for the other kinds.';
COMMENT ON COLUMN latch.under_attack.first_at IS 'The first failure of its episode. Now for quota_spent.';
COMMENT ON COLUMN latch.under_attack.last_at IS 'Its latest failure. Now for quota_spent.';
COMMENT ON COLUMN latch.under_attack.all_failures IS 'The failures of its episode or its alert, whichever is more.';
COMMENT ON COLUMN latch.under_attack.recorded IS 'A prune has made it an episode in latch.attacks.';
GRANT SELECT ON latch.under_attack TO latch_monitor, latch_support, latch_admin;
