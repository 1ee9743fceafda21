-- name: LockedLogins :many
-- The latest failure first. A nil policy means all of them.
SELECT * FROM latch.locked_logins
WHERE sqlc.narg(policy)::text IS NULL OR policy = sqlc.narg(policy)::text
ORDER BY last_failure_at DESC, policy, login
LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: Alerts :many
-- Stuffing first, then the most failures.
SELECT * FROM latch.alerts ORDER BY kind DESC, failures DESC, policy, login;

-- name: UnderAttack :many
-- Wide attacks first, then the most failures.
SELECT *, count(*) OVER () AS total FROM latch.under_attack ORDER BY kind DESC, all_failures DESC, policy, login
LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: SiteQuota :one
SELECT policy, site_limit, extract(epoch FROM site_window)::float8 AS window_seconds, used, enforced
FROM latch.site_quotas WHERE policy = @policy::text;

-- name: Sieges :many
-- The latest first.
SELECT * FROM latch.sieges WHERE policy = @policy::text ORDER BY started_at DESC LIMIT @max_rows::integer;

-- name: BannedNetworks :many
-- The bans that share an address with a network, or all if it is nil. Each comes before those within it.
SELECT * FROM latch.banned_networks
WHERE sqlc.narg(overlapping)::cidr IS NULL OR network && sqlc.narg(overlapping)::cidr
ORDER BY network;

-- name: AllowedNetworks :many
-- The allowed networks that share an address with a network, or all if it is nil.
SELECT * FROM latch.allowed_networks
WHERE sqlc.narg(overlapping)::cidr IS NULL OR network && sqlc.narg(overlapping)::cidr
ORDER BY network;

-- name: CountBans :one
SELECT count(*) FROM latch.banned_networks;

-- name: Attacks :many
-- The episodes that overlap a span: stuffing first, then the most failures.
SELECT * FROM latch.attacks WHERE policy = @policy::text AND last_at >= @since::timestamptz AND first_at < @until::timestamptz
ORDER BY kind DESC, failures DESC, first_at DESC, login
LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: SiegesBetween :many
SELECT * FROM latch.sieges WHERE policy = @policy::text AND ends_at >= @since::timestamptz AND started_at < @until::timestamptz
ORDER BY started_at;

-- name: LongerBan :many
-- The ban of exactly this network, if a ban of this duration would end sooner. A null duration has no end.
SELECT * FROM latch.banned_networks
WHERE network = @network::cidr AND coalesce(until, 'infinity') > clock_timestamp() + sqlc.narg(duration)::interval;

-- name: AfterBanList :one
-- Run after BanNetworks in its transaction: how many of the networks it stored, and the first with no ban, if any.
SELECT count(*) FILTER (WHERE b.banned_at = now()) AS stored,
       coalesce((array_agg(n ORDER BY n) FILTER (WHERE b.network IS NULL))[1:1], '{}')::cidr[] AS not_banned
FROM unnest(@networks::cidr[]) n LEFT JOIN latch.banned_networks b ON b.network = n;
