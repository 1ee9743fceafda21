-- name: ServerHealth :one
SELECT latch.server_health()::jsonb AS health;
