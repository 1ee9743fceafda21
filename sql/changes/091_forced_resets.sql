ALTER TABLE latch.accounts ADD COLUMN password_changed_at timestamptz;
COMMENT ON COLUMN latch.accounts.password_changed_at IS
  'When the password was last replaced or, if there is none, voided by force_reset. Null if that is not known.';

CREATE TABLE latch.forced_reset_result (
  link         text   NOT NULL,
  factors_left text[] NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.forced_reset_result IS 'Always empty: the shape of what force_reset returns.';
COMMENT ON COLUMN latch.forced_reset_result.link IS
  'queued; just_queued, by a call in the last minute; or disabled, when the link waits for enable_account.';
COMMENT ON COLUMN latch.forced_reset_result.factors_left IS
  'Which of passkey, totp, recovery and pin the account has. An intruder may have added them.';
