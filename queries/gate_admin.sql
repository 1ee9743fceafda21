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
