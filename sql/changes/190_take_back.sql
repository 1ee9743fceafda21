CREATE TABLE latch.take_backs (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  account_id   uuid NOT NULL REFERENCES latch.accounts ON DELETE CASCADE,
  signed_in_at timestamptz NOT NULL,
  expires_at   timestamptz NOT NULL,
  email        text COLLATE "C" NOT NULL,
  email_key    text COLLATE "C" NOT NULL,
  client_ip    inet,
  user_agent   text NOT NULL
);
CREATE INDEX take_backs_by_account ON latch.take_backs (account_id, signed_in_at);
CREATE INDEX take_backs_by_email ON latch.take_backs (email_key);
CREATE INDEX take_backs_by_expiry ON latch.take_backs (expires_at);
COMMENT ON TABLE latch.take_backs IS
  'Private. Sign-ins from a new browser by password alone, which a mailed link can undo. email is what the account '
  'had then. Columns that name a row have no foreign key: once it is gone or expired, they mean nothing.';

CREATE TABLE latch.former_emails (
  id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  account_id uuid NOT NULL REFERENCES latch.accounts ON DELETE CASCADE,
  left_at    timestamptz NOT NULL,
  began_at   timestamptz NOT NULL,
  undone     boolean NOT NULL DEFAULT false,
  approved   boolean NOT NULL DEFAULT false,
  email      text COLLATE "C" NOT NULL,
  email_key  text COLLATE "C" NOT NULL
);
CREATE INDEX former_emails_by_account ON latch.former_emails (account_id);
CREATE INDEX former_emails_by_email ON latch.former_emails (email_key);
CREATE INDEX former_emails_by_age ON latch.former_emails (left_at);
COMMENT ON TABLE latch.former_emails IS 'Private. Each change of email in the last 30 days, with the email before it.';
COMMENT ON COLUMN latch.former_emails.began_at IS 'The sign-in that led to the change if that is known, or left_at.';
COMMENT ON COLUMN latch.former_emails.undone IS 'The change was taken back, or took one back. It is never restored.';
COMMENT ON COLUMN latch.former_emails.approved IS 'An operator has since set the email, or said that it is right.';

ALTER TABLE latch.accounts ADD COLUMN passkey_required_at timestamptz, ADD COLUMN access_revoked_at timestamptz;
COMMENT ON COLUMN latch.accounts.passkey_required_at IS 'When passkey_required last changed, if that is known.';
COMMENT ON COLUMN latch.accounts.access_revoked_at IS 'When a reset or an operator last shut every browser out.';

ALTER TABLE latch.recovery_codes ADD COLUMN created_at timestamptz, ADD COLUMN take_back_id bigint;
COMMENT ON COLUMN latch.recovery_codes.take_back_id IS 'That of the session that was given it.';
ALTER TABLE latch.recovery_codes ALTER COLUMN created_at SET DEFAULT now();

ALTER TABLE latch.devices ADD COLUMN expected boolean NOT NULL DEFAULT false, ADD COLUMN take_back_id bigint;
COMMENT ON COLUMN latch.devices.expected IS
  'It entered a mailed code or set the password, so latch serve does not mail its first sign-in.';
COMMENT ON COLUMN latch.devices.take_back_id IS 'Kept for latch serve, which passes it on to this browser''s sessions.';

ALTER TABLE latch.sessions ADD COLUMN take_back_id bigint;
COMMENT ON COLUMN latch.sessions.take_back_id IS 'The take-back whose link goes in the notices of its changes.';

ALTER TABLE latch.factors ADD COLUMN take_back_id bigint;
COMMENT ON COLUMN latch.factors.take_back_id IS 'That of the session that set TOTP up.';

ALTER TABLE latch.passkeys ADD COLUMN client_ip inet, ADD COLUMN user_agent text, ADD COLUMN take_back_id bigint;
COMMENT ON COLUMN latch.passkeys.client_ip IS 'This and the next two are those of the session that added it.';

ALTER TABLE latch.mail ADD COLUMN take_back_id bigint, ADD COLUMN asker_take_back_id bigint;
COMMENT ON COLUMN latch.mail.take_back_id IS
  'The take-back that a notice links to. It has no row in links, so nothing that ends those ends it.';
COMMENT ON COLUMN latch.mail.asker_take_back_id IS 'That of the session that asked for a change of email.';

CREATE TABLE latch.take_back_result (
  email          text NOT NULL,
  signed_in_at   timestamptz NOT NULL,
  client_ip      inet,
  user_agent     text NOT NULL,
  restores_email boolean NOT NULL,
  removes        text[] NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.take_back_result IS 'Always empty: the shape of what find_take_back returns.';
COMMENT ON COLUMN latch.take_back_result.removes IS 'Which of passkey, passkey_required, pin, recovery and totp go.';
