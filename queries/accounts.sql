-- name: PruneAccounts :one
SELECT latch.prune_accounts();
