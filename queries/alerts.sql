-- name: QueueAlerts :exec
SELECT latch.queue_alerts();

-- name: LeaseAlert :many
-- One row, or none if nothing is due.
SELECT * FROM latch.lease_alert();

-- name: SettleAlert :exec
SELECT latch.settle_alert(@incident::uuid, @event::text, @delivered::boolean);
