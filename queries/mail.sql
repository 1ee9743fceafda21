-- name: AskForLink :one
SELECT * FROM latch.ask_for_link(
  @email::text, @purpose::text, @client_ip::inet, @device_tokens::text[], nullif(@return_to::text, ''), @login_salt::text);

-- name: FindLink :one
SELECT * FROM latch.find_link(@link::uuid, @purposes::text[]);

-- name: SetPasswordByLink :one
SELECT * FROM latch.set_password_by_link(@link::uuid, @new_hash::text, @new_kind::text);

-- name: UnlockByLink :one
SELECT * FROM latch.unlock_by_link(@link::uuid);

-- name: UnlockByCode :one
SELECT * FROM latch.unlock_by_code(@email::text, @code::text, sqlc.narg(trusted_ip)::inet);

-- name: ConfirmLock :exec
SELECT latch.confirm_lock(@attempt::uuid);

-- name: LeaseMailOfKinds :one
SELECT * FROM latch.lease_mail_of_kinds(@kinds::text[]);

-- name: HandOverMail :one
SELECT latch.hand_over_mail(@mail_id::uuid);

-- name: FinishMail :one
SELECT latch.finish_mail(@mail_id::uuid, sqlc.narg(failure)::text, @permanent::boolean);

-- name: AskForEmailChange :one
SELECT * FROM latch.ask_for_email_change(
  @session_id::uuid, @new_email::text, @client_ip::inet, @device_tokens::text[], @login_salt::text);

-- name: PendingEmail :one
SELECT latch.pending_email(@account::uuid);

-- name: CancelEmailChange :one
SELECT latch.cancel_email_change(@session_id::uuid);

-- name: ChangeEmailByLink :one
SELECT * FROM latch.change_email_by_link(@link::uuid, @device_tokens::text[]);
