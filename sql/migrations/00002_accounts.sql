-- The tables of the optional accounts layer, which the HTTP server runs on.

-- +goose Up
SELECT pg_advisory_xact_lock(hashtext('latch migration'));

CREATE TABLE latch.accounts (
  id            uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  created_at    timestamptz NOT NULL DEFAULT now(),
  disabled_at   timestamptz,
  passkey_required boolean NOT NULL DEFAULT false,
  email         text COLLATE "C" NOT NULL,
  email_key     text COLLATE "C" NOT NULL CONSTRAINT one_account_an_email UNIQUE,
  password_hash text,
  hash_kind     text COLLATE "C",
  CONSTRAINT a_hash_has_a_kind CHECK ((password_hash IS NULL) = (hash_kind IS NULL))
);
CREATE INDEX accounts_by_hash_kind ON latch.accounts (hash_kind);
COMMENT ON TABLE latch.accounts IS 'Private. email_key is the folded email, so no two accounts share a budget. hash_kind names what comparing the hash costs.';

CREATE TABLE latch.sessions (
  id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  account_id uuid NOT NULL REFERENCES latch.accounts ON DELETE CASCADE,
  created_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz NOT NULL,
  proved_at  timestamptz,
  second_step_at timestamptz,
  token_hash bytea NOT NULL UNIQUE,
  methods    text[] NOT NULL,
  client_ip  inet,
  user_agent text NOT NULL
);
CREATE INDEX sessions_by_account ON latch.sessions (account_id);
CREATE INDEX sessions_by_expiry ON latch.sessions (expires_at);
COMMENT ON TABLE latch.sessions IS 'Private. The id is in access tokens; the cookie is stored only as its hash.';

CREATE TABLE latch.factors (
  account_id uuid NOT NULL REFERENCES latch.accounts ON DELETE CASCADE,
  created_at timestamptz NOT NULL DEFAULT now(),
  last_step  bigint,
  kind       text NOT NULL CONSTRAINT kind_is_known CHECK (kind IN ('totp', 'pin')),
  sealed     bytea NOT NULL,
  pin_hash   text,
  PRIMARY KEY (account_id, kind),
  CONSTRAINT totp_has_a_step_and_a_pin_a_hash CHECK ((last_step IS NOT NULL) = (kind = 'totp') AND (pin_hash IS NOT NULL) = (kind = 'pin'))
);
COMMENT ON TABLE latch.factors IS 'Private. sealed is the TOTP secret or the PIN''s pepper, encrypted by the server. last_step is the newest TOTP step accepted.';

CREATE TABLE latch.totp_enrolments (
  session_id uuid PRIMARY KEY REFERENCES latch.sessions ON DELETE CASCADE,
  expires_at timestamptz NOT NULL,
  sealed     bytea NOT NULL
);
COMMENT ON TABLE latch.totp_enrolments IS 'Private. An encrypted TOTP secret that its session has yet to confirm.';

CREATE TABLE latch.recovery_codes (
  account_id uuid NOT NULL REFERENCES latch.accounts ON DELETE CASCADE,
  code_hash  bytea NOT NULL,
  PRIMARY KEY (account_id, code_hash)
);
COMMENT ON TABLE latch.recovery_codes IS 'Private. Hashes of the recovery codes not yet used.';

CREATE TABLE latch.passkeys (
  id              bytea PRIMARY KEY CONSTRAINT id_is_at_most_1023_bytes CHECK (octet_length(id) BETWEEN 1 AND 1023),
  account_id      uuid NOT NULL REFERENCES latch.accounts ON DELETE CASCADE,
  created_at      timestamptz NOT NULL DEFAULT now(),
  last_used_at    timestamptz,
  sign_count      bigint NOT NULL,
  backup_eligible boolean NOT NULL,
  backed_up       boolean NOT NULL,
  verifies_user   boolean NOT NULL,
  public_key      bytea NOT NULL,
  transports      text[] NOT NULL,
  name            text NOT NULL
);
CREATE INDEX passkeys_by_account ON latch.passkeys (account_id);
COMMENT ON TABLE latch.passkeys IS 'Private. WebAuthn credentials. The user handle is the account''s id.';

CREATE TABLE latch.challenges (
  token_hash bytea PRIMARY KEY,
  session_id uuid REFERENCES latch.sessions ON DELETE CASCADE,
  expires_at timestamptz NOT NULL DEFAULT clock_timestamp() + interval '5 minutes',
  taken      boolean NOT NULL DEFAULT false
);
CREATE INDEX challenges_by_session ON latch.challenges (session_id) WHERE session_id IS NOT NULL;
COMMENT ON TABLE latch.challenges IS 'Private. WebAuthn challenges: to register, with the session that asked; to sign in, with none.';

CREATE TABLE latch.pending_sign_ins (
  token_hash bytea PRIMARY KEY,
  account_id uuid NOT NULL REFERENCES latch.accounts ON DELETE CASCADE,
  expires_at timestamptz NOT NULL
);
CREATE INDEX pending_sign_ins_by_account ON latch.pending_sign_ins (account_id);
COMMENT ON TABLE latch.pending_sign_ins IS 'Private. A right password that awaits its second step.';

CREATE TABLE latch.mail (
  id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  account_id   uuid REFERENCES latch.accounts ON DELETE CASCADE,
  attempt      uuid,
  queued_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
  due_at       timestamptz NOT NULL DEFAULT clock_timestamp(),
  give_up_at   timestamptz NOT NULL DEFAULT clock_timestamp() + interval '2 days',
  quiet_until  timestamptz,
  locked_until timestamptz,
  tries        integer NOT NULL DEFAULT 0,
  state        text NOT NULL DEFAULT 'queued' CONSTRAINT state_is_known CHECK (state IN ('queued', 'sent', 'dead', 'cancelled')),
  kind         text NOT NULL,
  recipient    text NOT NULL,
  email_key    text COLLATE "C" NOT NULL,
  last_error   text
);
CREATE INDEX mail_to_send ON latch.mail (due_at) WHERE state = 'queued';
CREATE INDEX mail_by_email ON latch.mail (email_key);
CREATE INDEX mail_by_account ON latch.mail (account_id);
CREATE UNIQUE INDEX one_mail_of_a_kind_while_quiet ON latch.mail (account_id, kind) WHERE quiet_until IS NOT NULL;
COMMENT ON TABLE latch.mail IS 'Private. The mail queue: what to say to whom, never the text. No second mail of its kind is queued before quiet_until. Read latch.mail_queue instead.';

CREATE TABLE latch.links (
  id         uuid PRIMARY KEY REFERENCES latch.mail ON DELETE CASCADE,
  expires_at timestamptz NOT NULL,
  lifetime   interval NOT NULL,
  purpose    text NOT NULL CONSTRAINT purpose_is_known CHECK (purpose IN ('sign_up', 'reset', 'unlock'))
);
COMMENT ON TABLE latch.links IS 'Private. The unspent link of a mail. A usable link also needs a signature, which the server adds as it sends.';

CREATE TABLE latch.letter_result (
  id              uuid NOT NULL,
  tries           integer NOT NULL,
  kind            text NOT NULL,
  recipient       text NOT NULL,
  queued_at       timestamptz NOT NULL,
  locked_until    timestamptz,
  link_purpose    text,
  link_expires_at timestamptz,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.letter_result IS 'Always empty: the shape of what lease_mail returns.';

CREATE TABLE latch.link_result (
  email        text NOT NULL,
  device_token text,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.link_result IS 'Always empty: the shape of what the functions that take a link return.';

CREATE TABLE latch.password_result (
  account_id    uuid,
  password_hash text,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.password_result IS 'Always empty: the shape of what claimed_password_hash returns.';

CREATE TABLE latch.session_result (
  session_id uuid NOT NULL,
  account_id uuid NOT NULL,
  email      text NOT NULL,
  methods    text[] NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.session_result IS 'Always empty: the shape of what find_session returns.';

CREATE TABLE latch.sign_in_result (
  account_id         uuid NOT NULL,
  email              text NOT NULL,
  session_id         uuid,
  session_token      text,
  session_expires_at timestamptz,
  methods            text[],
  device_token       text,
  pending_token      text,
  second_steps       text[],
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.sign_in_result IS 'Always empty: the shape of what the sign_in functions return: a session, or a pending token and the steps that can complete it.';

CREATE TABLE latch.pending_result (
  account_id   uuid NOT NULL,
  email        text NOT NULL,
  second_steps text[] NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.pending_result IS 'Always empty: the shape of what find_pending returns.';

CREATE TABLE latch.factor_result (
  sealed   bytea NOT NULL,
  pin_hash text,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.factor_result IS 'Always empty: the shape of what claimed_factor and find_totp_enrolment return.';

CREATE TABLE latch.sealed_result (
  account_id uuid NOT NULL,
  kind       text NOT NULL,
  sealed     bytea NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.sealed_result IS 'Always empty: the shape of what sealed_under returns.';

CREATE TABLE latch.factors_result (
  totp                boolean NOT NULL,
  pin                 boolean NOT NULL,
  passkey_required    boolean NOT NULL,
  recovery_codes_left integer NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.factors_result IS 'Always empty: the shape of what list_factors returns.';

CREATE TABLE latch.listed_session_result (
  id         uuid NOT NULL,
  created_at timestamptz NOT NULL,
  methods    text[] NOT NULL,
  client_ip  inet,
  user_agent text NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.listed_session_result IS 'Always empty: the shape of what list_sessions returns.';

CREATE TABLE latch.account_result (
  id           uuid NOT NULL,
  email        text NOT NULL,
  created_at   timestamptz NOT NULL,
  disabled_at  timestamptz,
  has_password boolean NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.account_result IS 'Always empty: the shape of what list_accounts and account_status return.';

CREATE TABLE latch.finding_result (
  problem text NOT NULL,
  fix     text NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.finding_result IS 'Always empty: the shape of what the check functions return.';
