-- name: FindSession :one
SELECT * FROM latch.find_session(sqlc.narg(session_token)::text, sqlc.narg(session_id)::uuid);

-- name: FindSessionByHash :one
SELECT * FROM latch.find_session(NULL::text, latch.session_id_of_hash(@token_hash::bytea));

-- name: EndSession :exec
SELECT latch.end_session(@session_id::uuid);

-- name: ProveOwner :one
SELECT * FROM latch.prove_owner(@session_id::uuid, @attempt::uuid, @breach_checked::boolean);

-- name: ListSessions :many
SELECT * FROM latch.list_sessions(@account::uuid);

-- name: RemoveSessions :one
SELECT latch.remove_sessions(@session_id::uuid, sqlc.narg(only_session)::uuid);

-- name: ProvePassword :one
SELECT * FROM latch.prove_password(@session_id::uuid, @attempt::uuid);

-- name: ChangePasswordAndRenew :one
SELECT * FROM latch.change_password_and_renew(
  @session_id::uuid, @new_hash::text, @new_kind::text, @presented_session::text);

-- name: EndAccountSessions :exec
SELECT latch.end_account_sessions(@email::text);

-- name: EndAllSessions :exec
SELECT latch.end_all_sessions();
