-- name: AddAccount :one
SELECT latch.add_account(@email::text, @password_hash::text, @hash_kind::text);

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

-- name: ImportAccountsWithStates :many
SELECT coalesce(folded_email, '')::text AS folded_email, is_new::boolean AS is_new
FROM latch.import_accounts_with_states(@emails::text[], @password_hashes::text[], @hash_kinds::text[],
  @disabled::boolean[], @must_reset::boolean[], @dry_run::boolean, @last_batch::boolean);

-- name: CountErasuresSinceImport :one
SELECT count(*) FROM latch.admin_log erasure
WHERE erasure.action = 'remove_account'
  AND erasure.at > (SELECT min(earlier.at) FROM latch.admin_log earlier WHERE earlier.action = 'import_accounts');

-- name: SetEmail :one
SELECT latch.set_email(@email::text, @new_email::text);

-- name: WithdrawInvitation :one
SELECT latch.withdraw_invitation(@email::text);

-- name: InviteAccount :one
SELECT latch.invite_account(@email::text);
