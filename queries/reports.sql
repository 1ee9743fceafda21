-- name: ReportSetting :one
SELECT now()::timestamptz AS now, exempt_networks FROM latch.policies WHERE name = @policy::text;

-- name: WeighBan :one
-- The narrowest network that holds a wider one's failures since a time, and its successes from a day before that.
WITH failing AS (
  SELECT coalesce(inet_merge(min(f.client_ip), max(f.client_ip)), @within::cidr) AS network FROM latch.attempts f
  WHERE f.policy = @policy::text AND f.at >= @since::timestamptz AND NOT f.cleared AND f.client_ip <<= @within::cidr
)
SELECT n.network::cidr AS network,
       EXISTS (SELECT FROM latch.banned_networks b WHERE b.network >>= n.network) AS banned,
       coalesce(sum(1 + s.repeats) FILTER (WHERE s.client_ip <<= n.network), 0)::bigint AS succeeded,
       count(s.at) FILTER (WHERE s.at < @since::timestamptz AND s.client_ip <<= n.network) AS succeeded_before,
       count(s.at) FILTER (WHERE s.at < @since::timestamptz) AS all_succeeded_before
FROM failing n
LEFT JOIN latch.attempts s ON s.policy = @policy::text AND s.cleared AND s.at >= sqlc.arg(since)::timestamptz - interval '1 day'
GROUP BY n.network;

-- name: Activity :many
SELECT * FROM latch.activity(@since::timestamptz, @until::timestamptz, @bucket::interval, @policy::text);

-- name: TopNetworks :many
SELECT * FROM latch.top_networks(@since::timestamptz, @until::timestamptz, @policy::text)
LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: SuspectSignIns :many
SELECT * FROM latch.suspect_sign_ins(@since::timestamptz, @until::timestamptz, @policy::text)
LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: RecentAttempts :many
SELECT * FROM latch.recent_attempts(@login::text, @max_rows::integer);

-- name: LoginsTakenBack :many
-- When each login was last reset by the help desk or an admin.
SELECT login::text AS login, max(at)::timestamptz AS at FROM latch.admin_log
WHERE action IN ('force_reset', 'reset_login') AND policy = @policy::text AND at >= @since::timestamptz AND login IS NOT NULL
GROUP BY login;
