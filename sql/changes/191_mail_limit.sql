CREATE TABLE latch.mailbox_log (
  id        uuid PRIMARY KEY REFERENCES latch.mail ON DELETE CASCADE,
  queued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  mailbox   text COLLATE "C" NOT NULL
);
CREATE INDEX mail_by_mailbox ON latch.mailbox_log (mailbox, queued_at);
COMMENT ON TABLE latch.mailbox_log IS 'Which mailbox each mail was counted against, for the limit on mail.';
DROP INDEX latch.sign_up_mail_to_tags;

ALTER TABLE latch.accounts ADD COLUMN pending_email text;
COMMENT ON COLUMN latch.accounts.pending_email IS
  'The new email that the owner last asked for, until the change is made or ended. It is set even if that address '
  'has an account and got no link, so that it reveals none.';
