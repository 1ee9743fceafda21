-- name: ListAccounts :many
-- Pass "" for the first page, and then the last email of each page.
SELECT * FROM latch.list_accounts(@after_email::text, @page_size::integer);

-- name: AccountStatus :one
SELECT * FROM latch.account_status(@email::text);

-- name: DisableAccount :one
SELECT latch.disable_account(@email::text);

-- name: EnableAccount :one
SELECT latch.enable_account(@email::text);

-- name: RemoveAccount :exec
SELECT latch.remove_account(@email::text);

-- name: ResetFactors :exec
SELECT latch.reset_factors(@email::text);

-- name: CheckGrants :many
SELECT * FROM latch.check_grants(@signatures::text[], @grantees::text[]);

-- name: CheckDurability :many
SELECT * FROM latch.check_durability();

-- name: CheckPolicies :many
SELECT * FROM latch.check_policies();

-- name: CheckBacklogs :many
SELECT * FROM latch.check_backlogs();
