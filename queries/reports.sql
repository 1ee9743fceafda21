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
