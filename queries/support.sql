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

-- name: DiagnoseAddress :many
-- An empty login means any.
SELECT * FROM latch.diagnose_address(@client_ip::inet, @login::text);

-- name: RecentActions :many
SELECT at, actor::text AS actor, coalesce(operator, '')::text AS operator, action, policy,
       coalesce(reason, '')::text AS reason
FROM latch.recent_actions(@login::text, @max_rows::integer);

-- name: SiegeCodes :one
SELECT * FROM latch.siege_codes(@policy::text);

-- name: BesiegedPolicies :many
SELECT policy FROM latch.site_quotas WHERE besieged_until IS NOT NULL ORDER BY policy;
