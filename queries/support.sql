-- name: DiagnoseLogin :many
SELECT * FROM latch.diagnose_login(@login::text);

-- name: UnlockPerson :one
-- Returns false if nothing was lifted.
SELECT latch.unlock_person(@login::text);

-- name: ForceReset :one
SELECT * FROM latch.force_reset(@email::text);

-- name: ForceResetAndUndo :one
SELECT * FROM latch.force_reset(@email::text, sqlc.narg(undo_since)::timestamptz, @keep_email::boolean);

-- name: SendResetLink :one
-- Returns queued, just_queued or disabled.
SELECT latch.send_reset_link(@email::text);
