-- The tables of the optional accounts layer, which the HTTP server runs on.

-- +goose Up
SELECT pg_advisory_xact_lock(hashtext('latch migration'));

CREATE TABLE latch.accounts (
  id            uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  created_at    timestamptz NOT NULL DEFAULT now(),
  disabled_at   timestamptz,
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
  token_hash bytea NOT NULL UNIQUE,
  methods    text[] NOT NULL,
  client_ip  inet,
  user_agent text NOT NULL
);
CREATE INDEX sessions_by_account ON latch.sessions (account_id);
CREATE INDEX sessions_by_expiry ON latch.sessions (expires_at);
COMMENT ON TABLE latch.sessions IS 'Private. The id is in access tokens; the cookie is stored only as its hash.';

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
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.sign_in_result IS 'Always empty: the shape of what the sign_in functions return.';
