-- name: CheckGrants :many
SELECT * FROM latch.check_grants(@signatures::text[], @grantees::text[]);

-- name: CheckDurability :many
SELECT * FROM latch.check_durability();

-- name: CheckPolicies :many
SELECT * FROM latch.check_policies();

-- name: CheckBacklogs :many
SELECT * FROM latch.check_backlogs();

-- name: ServerHealth :one
SELECT latch.server_health()::jsonb AS health;

-- name: CheckNotes :many
SELECT * FROM latch.check_notes();

-- name: RehearseClaim :one
SELECT true AS rehearsed FROM latch.rehearse_claim();
