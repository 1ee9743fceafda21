CREATE OR REPLACE VIEW latch.mail_queue AS
SELECT m.queued_at, m.kind, m.recipient, m.state, m.tries,
       CASE WHEN m.state = 'queued' THEN m.due_at END AS next_try_at, m.last_error
FROM latch.mail m;

COMMENT ON VIEW latch.mail_queue IS 'Mail that is waiting, and what became of the last week''s.';
COMMENT ON COLUMN latch.mail_queue.queued_at IS 'When its cause happened.';
COMMENT ON COLUMN latch.mail_queue.kind IS 'Which message it is.';
COMMENT ON COLUMN latch.mail_queue.recipient IS 'The address it goes to.';
COMMENT ON COLUMN latch.mail_queue.state IS
  'queued; sent; dead, until retry_dead_mail(); or cancelled, because its link was revoked first.';
COMMENT ON COLUMN latch.mail_queue.tries IS 'How often a server has taken it to send.';
COMMENT ON COLUMN latch.mail_queue.next_try_at IS 'When a server may next take it.';
COMMENT ON COLUMN latch.mail_queue.last_error IS 'Why the last try failed.';
GRANT SELECT ON latch.mail_queue TO latch_monitor, latch_support, latch_admin;
