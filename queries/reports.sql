-- name: DatabaseTime :one
SELECT now()::timestamptz AS now;

-- name: SuggestBans :many
SELECT * FROM latch.suggest_bans(@since::timestamptz, @policy::text);

-- name: CheckBans :many
SELECT * FROM latch.check_bans(@networks::cidr[]);

-- name: CheckBan :many
SELECT * FROM latch.check_bans(ARRAY[@network::cidr], false);

-- name: Activity :many
SELECT * FROM latch.activity(@since::timestamptz, @until::timestamptz, @bucket::interval, @policy::text);

-- name: TopNetworks :many
SELECT * FROM latch.top_networks(@since::timestamptz, @until::timestamptz, @policy::text)
LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: SuspectSignIns :many
SELECT * FROM latch.suspect_sign_ins(@since::timestamptz, @until::timestamptz, @policy::text)
LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: CountConfirmations :one
SELECT * FROM latch.confirmations(@since::timestamptz, @until::timestamptz, @policy::text);

-- name: DetectionStatus :many
SELECT * FROM latch.detection_status();

-- name: StaleClients :many
-- Those that overlap a span, the latest first.
SELECT * FROM latch.stale_clients
WHERE policy = @policy::text AND last_at >= @since::timestamptz AND first_at < @until::timestamptz
ORDER BY last_at DESC, login LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: RecentAttempts :many
SELECT * FROM latch.recent_attempts(@login::text, sqlc.arg(max_rows)::integer + sqlc.arg(skip)::integer)
OFFSET sqlc.arg(skip)::integer;
