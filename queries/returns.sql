-- name: FindEndedLink :one
SELECT * FROM latch.find_ended_link(@link::uuid);

-- name: SetLockNoticeReturn :exec
SELECT latch.set_lock_notice_return(@attempt::uuid, @return_to::text);
