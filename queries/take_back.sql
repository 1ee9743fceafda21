-- name: FindTakeBack :one
SELECT * FROM latch.find_take_back(@link::uuid);

-- name: ListPasskeysOfLink :many
SELECT * FROM latch.list_passkeys_of_link(@link::uuid, @removed::boolean);

-- name: TakeAccountBack :one
SELECT * FROM latch.take_account_back(@link::uuid, @new_hash::text, @new_kind::text);
