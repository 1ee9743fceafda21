-- name: RequestChallenge :one
SELECT * FROM latch.request_challenge(@challenge::text, @client_ip::inet, @device_tokens::text[]);

-- name: BeginPasskey :exec
SELECT latch.begin_passkey(@session_id::uuid, @challenge::text);

-- name: TakeChallenge :one
SELECT latch.take_challenge(@challenge::text, sqlc.narg(session_id)::uuid);

-- name: AddPasskey :one
SELECT * FROM latch.add_passkey(@session_id::uuid, @challenge::text, @credential_id::bytea, @public_key::bytea,
  @sign_count::bigint, @backup_eligible::boolean, @backed_up::boolean, @verifies_user::boolean,
  @transports::text[], @name::text);

-- name: FindPasskey :one
SELECT * FROM latch.find_passkey(@credential_id::bytea);

-- name: ListPasskeys :many
SELECT * FROM latch.list_passkeys(@account::uuid);

-- name: TryPasskey :one
SELECT * FROM latch.try_passkey(@challenge::text, @credential_id::bytea, @counter::bigint,
  @is_backed_up::boolean, @user_verified::boolean, @pending_token::text,
  @client_ip::inet, @user_agent::text, @presented_session::text, @device_tokens::text[]);

-- name: RemovePasskey :one
SELECT latch.remove_passkey(@session_id::uuid, @credential_id::bytea);

-- name: RequirePasskey :one
SELECT latch.require_passkey(@session_id::uuid, @required::boolean, @code_hashes::bytea[]);

-- name: PasskeyEmail :one
SELECT latch.passkey_email(@credential_id::bytea, @pending_token::text);

-- name: HasRoomForPasskey :one
SELECT latch.has_room_for_passkey(@account::uuid);

-- name: RenamePasskey :one
SELECT latch.rename_passkey(@session_id::uuid, @credential_id::bytea, @name::text);
