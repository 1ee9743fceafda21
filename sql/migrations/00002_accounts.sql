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
  token_hash bytea NOT NULL UNIQUE,
  methods    text[] NOT NULL,
  client_ip  inet,
  user_agent text NOT NULL
);
CREATE INDEX sessions_by_account ON latch.sessions (account_id);
CREATE INDEX sessions_by_expiry ON latch.sessions (expires_at);
COMMENT ON TABLE latch.sessions IS 'Private. The id is in access tokens; the cookie is stored only as its hash.';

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
