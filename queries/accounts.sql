-- name: AddAccount :one
SELECT latch.add_account(@email::text, @password_hash::text, @hash_kind::text);

-- name: ClaimPasswordAttempt :one
SELECT * FROM latch.claim_password_attempt(@email::text, @client_ip::inet, @device_tokens::text[]);

-- name: ClaimedPasswordHash :one
SELECT * FROM latch.claimed_password_hash(@attempt::uuid);

-- name: SignInWithPassword :one
SELECT * FROM latch.sign_in_with_password(
  @attempt::uuid, @breach_checked::boolean,
  @client_ip::inet, @user_agent::text, @presented_session::text, @device_tokens::text[]);

-- name: RehashPassword :one
SELECT latch.rehash_password(@account_id::uuid, @compared_hash::text, @new_hash::text, @new_kind::text);

-- name: HashKinds :one
SELECT latch.hash_kinds()::text[] AS kinds;

-- name: FindSession :one
SELECT * FROM latch.find_session(sqlc.narg(session_token)::text, sqlc.narg(session_id)::uuid);

-- name: EndSession :exec
SELECT latch.end_session(@session_id::uuid);

-- name: PruneAccounts :one
SELECT latch.prune_accounts();
