-- A database that is in use starts with confirmation off, since its apps and scripts cannot answer it yet.
DO $$
BEGIN
  EXECUTE format('ALTER TABLE latch.policies ADD COLUMN confirm_strangers boolean NOT NULL DEFAULT %L', NOT (
    EXISTS (SELECT FROM latch.attempt_log) OR EXISTS (SELECT FROM latch.activity_minutes)
    OR EXISTS (SELECT FROM latch.devices) OR EXISTS (SELECT FROM latch.accounts)));
END
$$;
ALTER TABLE latch.policies
  ALTER COLUMN confirm_strangers SET DEFAULT true,
  ADD COLUMN familiar_for interval DEFAULT '30 days'
    CONSTRAINT familiar_for_is_positive_up_to_10_years CHECK (familiar_for > '0' AND familiar_for <= '10 years');
COMMENT ON COLUMN latch.policies.confirm_strangers IS
  'True: finish_login_attempt asks for a mailed code when a right password comes from a new browser and address.';
COMMENT ON COLUMN latch.policies.familiar_for IS
  'How long an address stays familiar to a login after a sign-in. Null: none is, so every new browser confirms.';

ALTER TABLE latch.attempt_log ADD COLUMN confirmation text;
COMMENT ON COLUMN latch.attempt_log.confirmation IS 'What finish_login_attempt decided. See latch.attempts.';

CREATE TABLE latch.familiar_addresses (
  seen_at   timestamptz NOT NULL,
  network   cidr NOT NULL,
  policy    text COLLATE "C" NOT NULL,
  login     text COLLATE "C" NOT NULL,
  login_key text COLLATE "C" NOT NULL,
  PRIMARY KEY (login_key, network, policy, login)
);
CREATE INDEX familiar_addresses_by_network ON latch.familiar_addresses (network, policy, seen_at);
CREATE INDEX familiar_addresses_by_age ON latch.familiar_addresses (policy, seen_at);
COMMENT ON TABLE latch.familiar_addresses IS 'Private. The last 10 addresses that each exact spelling signed in from.';

CREATE TABLE latch.codes (
  code_hash  bytea PRIMARY KEY,
  id         uuid NOT NULL,
  created_at timestamptz NOT NULL,
  kind       text NOT NULL CONSTRAINT kind_is_known CHECK (kind IN ('earned', 'requested', 'notice', 'copy')),
  policy     text COLLATE "C" NOT NULL,
  login      text COLLATE "C" NOT NULL,
  login_key  text COLLATE "C" NOT NULL
);
CREATE INDEX codes_by_login ON latch.codes (login_key);
CREATE INDEX codes_by_age ON latch.codes (created_at);
COMMENT ON TABLE latch.codes IS
  'Private. Hashed codes that have not been used, each for one exact spelling and good for 24 hours.';
COMMENT ON COLUMN latch.codes.id IS
  'Codes with one id stand for each other: using one spends them all. An earned code has the id of its attempt.';
COMMENT ON COLUMN latch.codes.kind IS
  'The allowance that it counts against: earned, by a right password; requested; or notice, of a lock. A copy '
  'counts against none. A mail queue makes one as it sends, so that it never stores a code.';

CREATE TABLE latch.waivers (
  expires_at timestamptz NOT NULL,
  policy     text COLLATE "C" NOT NULL,
  login      text COLLATE "C" NOT NULL,
  login_key  text COLLATE "C" NOT NULL,
  PRIMARY KEY (login_key, policy, login)
);
CREATE INDEX waivers_by_expiry ON latch.waivers (expires_at);
COMMENT ON TABLE latch.waivers IS 'Private. Exact spellings whose next right password needs no code.';

CREATE TABLE latch.site_addresses (
  opened_at timestamptz NOT NULL,
  used      integer NOT NULL,
  network   cidr NOT NULL,
  policy    text COLLATE "C" NOT NULL,
  PRIMARY KEY (network, policy)
) WITH (fillfactor = 90);
CREATE INDEX site_addresses_by_age ON latch.site_addresses (policy, opened_at);
COMMENT ON TABLE latch.site_addresses IS
  'Private. How much of the site quota each address has used, in the window that began at opened_at.';

CREATE TABLE latch.finish_result (
  outcome      text NOT NULL,
  code         text,
  device_token text,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.finish_result IS 'Always empty: the shape of what finish_login_attempt returns.';
COMMENT ON COLUMN latch.finish_result.outcome IS
  'signed_in; confirm, which takes a mailed code first; second_step, which takes the account''s own factor first; or '
  'refused, which is answered as a wrong password.';
COMMENT ON COLUMN latch.finish_result.code IS
  'With confirm, the code to mail. Null if enough were mailed, and the last is still good.';
COMMENT ON COLUMN latch.finish_result.device_token IS
  'With signed_in, a token for the cookie, if the browser needs one.';

ALTER TABLE latch.pending_sign_ins ADD COLUMN by_mail boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN latch.pending_sign_ins.by_mail IS 'It awaits a mailed code, and not a factor of the account.';

ALTER TABLE latch.letter_result ADD COLUMN code text;
