-- name: ClaimPasswordAttempt :one
SELECT * FROM latch.claim_password_attempt(@email::text, @client_ip::inet, @device_tokens::text[], @login_salt::text);

-- name: ClaimOwnerAttempt :one
SELECT * FROM latch.claim_owner_attempt(@session_id::uuid, @client_ip::inet, @device_tokens::text[]);

-- name: ClaimFactorAttempt :one
SELECT * FROM latch.claim_factor_attempt(@account_id::uuid, @factor::text, @client_ip::inet, @device_tokens::text[]);

-- name: ClaimedPasswordHash :one
SELECT * FROM latch.claimed_password_hash(@attempt::uuid);

-- name: SignInWithPassword :one
SELECT * FROM latch.sign_in_with_password(
  @attempt::uuid, @breach_checked::boolean,
  @client_ip::inet, @user_agent::text, @presented_session::text, @device_tokens::text[],
  @can_mail::boolean, sqlc.narg(trusted_ip)::inet);

-- name: TryMailCode :one
SELECT * FROM latch.try_mail_code(@pending_token::text, @code::text, @client_ip::inet, sqlc.narg(trusted_ip)::inet,
  @user_agent::text, @presented_session::text, @device_tokens::text[]);

-- name: ResendSignInCode :one
SELECT latch.resend_sign_in_code(@pending_token::text, @client_ip::inet, @user_agent::text);

-- name: RehashPassword :one
SELECT latch.rehash_password(@account_id::uuid, @compared_hash::text, @new_hash::text, @new_kind::text);

-- name: HashKinds :one
SELECT latch.hash_kinds()::text[] AS kinds;

-- name: FindPending :one
SELECT * FROM latch.find_pending(@pending_token::text);

-- name: TryTOTP :one
SELECT * FROM latch.try_totp(@attempt::uuid, @pending_token::text, @step::bigint,
  @client_ip::inet, @user_agent::text, @presented_session::text, @device_tokens::text[]);

-- name: TryRecoveryCode :one
SELECT * FROM latch.try_recovery_code(@attempt::uuid, @pending_token::text, @typed_hash::bytea,
  @client_ip::inet, @user_agent::text, @presented_session::text, @device_tokens::text[]);

-- name: ReportBreachedPassword :exec
SELECT latch.report_breached_password(@attempt::uuid);
