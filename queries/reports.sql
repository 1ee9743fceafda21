-- name: DatabaseTime :one
SELECT now()::timestamptz AS now;

-- name: SuggestBans :many
SELECT * FROM latch.suggest_bans(@since::timestamptz, @policy::text);

-- name: CheckBans :many
SELECT * FROM latch.check_bans(@networks::cidr[]);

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
