-- name: ClaimedFactor :one
SELECT * FROM latch.claimed_factor(@attempt::uuid, @factor::text);

-- name: BeginTOTP :exec
SELECT latch.begin_totp(@session_id::uuid, @sealed_secret::bytea);

-- name: FindTOTPEnrolment :one
SELECT * FROM latch.find_totp_enrolment(@session_id::uuid);

-- name: ConfirmTOTP :one
SELECT latch.confirm_totp(@session_id::uuid, @attempt::uuid, @compared::bytea, @step::bigint, @code_hashes::bytea[]);

-- name: RemoveFactor :one
SELECT latch.remove_factor(@session_id::uuid, @factor::text);

-- name: ReplaceRecoveryCodes :one
SELECT latch.replace_recovery_codes(@session_id::uuid, @code_hashes::bytea[]);

-- name: SetFirstPIN :one
SELECT latch.set_first_pin(@session_id::uuid, @sealed_pepper::bytea, @new_hash::text);

-- name: AcceptPIN :one
SELECT latch.accept_pin(@session_id::uuid, @attempt::uuid, sqlc.narg(sealed_pepper)::bytea, sqlc.narg(new_hash)::text);

-- name: RecoveryCodesAreUnused :one
SELECT latch.recovery_codes_are_unused(@account::uuid, @code_hashes::bytea[]);

-- name: ListFactors :one
SELECT * FROM latch.list_factors(@account::uuid);

-- name: SealedUnder :many
SELECT * FROM latch.sealed_under(@key_ids::bytea[]);

-- name: Reseal :exec
SELECT latch.reseal(@account::uuid, @old_sealed::bytea, @new_sealed::bytea);

-- name: FactorIsUnreadable :one
SELECT latch.factor_is_unreadable(@account::uuid, @factor::text, @key_ids::bytea[]);

-- name: CountUnreadableFactors :one
SELECT latch.count_unreadable_factors(@key_ids::bytea[]);
