-- name: LoginStatus :one
SELECT * FROM latch.login_status(@login::text, @policy::text);

-- name: UnlockLogin :one
SELECT latch.unlock_login(@login::text, @policy::text);

-- name: UnlockAddress :one
SELECT latch.unlock_address(@client_ip::inet, @policy::text);

-- name: PolicyNames :many
SELECT name FROM latch.policies ORDER BY name;

-- name: SetLockoutEnabled :exec
SELECT latch.set_lockout_enabled(@login::text, @enabled::boolean, @policy::text);

-- name: ForgetLogin :exec
SELECT latch.forget_login(@login::text, @policy::text);

-- name: UnlockAll :one
SELECT latch.unlock_all(@policy::text);

-- name: RevokeAllDevices :one
SELECT latch.revoke_all_devices(@policy::text);

-- name: BeginSiege :one
-- Returns when the siege ends.
SELECT latch.begin_siege(@duration::interval, @policy::text);

-- name: EndSiege :one
SELECT latch.end_siege(@policy::text);

-- name: SuggestSiteLimit :one
-- Returns 0 if the log is too short to tell.
SELECT coalesce(latch.suggest_site_limit(@policy::text), 0)::integer AS site_limit;

-- name: BanNetwork :exec
-- A null duration has no end.
SELECT latch.ban_network(@network::cidr, sqlc.narg(duration)::interval, sqlc.narg(reason)::text);

-- name: BanNetworks :one
SELECT latch.ban_networks(@networks::cidr[], sqlc.narg(duration)::interval, sqlc.narg(reason)::text);

-- name: UnbanNetwork :one
SELECT latch.unban_network(@network::cidr);

-- name: AnnotateActions :exec
-- Holds until the transaction ends. An empty string is none.
SELECT latch.annotate_actions(@reason::text, @operator::text);

-- name: AllowNetwork :exec
SELECT latch.allow_network(@network::cidr, sqlc.narg(reason)::text);

-- name: DisallowNetwork :one
SELECT latch.disallow_network(@network::cidr);
