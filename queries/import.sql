-- name: ImportAccounts :many
SELECT coalesce(folded_email, '')::text AS folded_email, is_new::boolean AS is_new
FROM latch.import_accounts(@emails::text[], @password_hashes::text[], @hash_kinds::text[], @dry_run::boolean, @last_batch::boolean);
