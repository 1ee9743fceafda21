CREATE TABLE latch.mail_turns (
  kind        text PRIMARY KEY,
  taken_at    timestamptz NOT NULL,
  took_newest boolean NOT NULL
);
COMMENT ON TABLE latch.mail_turns IS
  'Private. When a mail of each kind was last leased, and from which end of that kind''s queue.';

ALTER TABLE latch.mail ADD COLUMN unanswered_tries integer[] NOT NULL DEFAULT '{}';
COMMENT ON COLUMN latch.mail.unanswered_tries IS
  'The tries that gave the whole message to a relay and recorded no answer. Each may have been delivered.';
