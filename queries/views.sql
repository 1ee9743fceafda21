-- name: LockedLogins :many
-- The latest failure first. A nil policy means all of them.
SELECT * FROM latch.locked_logins
WHERE sqlc.narg(policy)::text IS NULL OR policy = sqlc.narg(policy)::text
ORDER BY last_failure_at DESC, login
LIMIT @max_rows::integer;

-- name: Alerts :many
-- Stuffing first, then the most failures.
SELECT * FROM latch.alerts ORDER BY kind DESC, failures DESC, policy, login;
