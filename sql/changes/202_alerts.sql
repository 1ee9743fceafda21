CREATE TABLE latch.ban_counters (
  refused    bigint  NOT NULL,
  counter_no integer NOT NULL,
  network    cidr    NOT NULL REFERENCES latch.bans ON DELETE CASCADE,
  PRIMARY KEY (network, counter_no)
) WITH (fillfactor = 50);
COMMENT ON TABLE latch.ban_counters IS
  'Private. The refusals of a ban, spread over up to 32 rows so that they never queue on one. A row is made when it '
  'is first needed, since most bans of a long list refuse nobody.';

CREATE TABLE latch.ban_exceptions (
  allowed_at timestamptz NOT NULL,
  network    cidr PRIMARY KEY,
  actor      text NOT NULL,
  reason     text
);
CREATE INDEX ban_exceptions_by_address ON latch.ban_exceptions USING spgist (network inet_ops);
COMMENT ON TABLE latch.ban_exceptions IS
  'Private. Networks in which no ban applies. Read latch.allowed_networks instead.';

ALTER TABLE latch.network_result ADD COLUMN narrowest cidr NOT NULL;

CREATE TABLE latch.incidents (
  id        uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  since     timestamptz NOT NULL,
  seen_at   timestamptz NOT NULL,
  ended_at  timestamptz,
  due_at    timestamptz NOT NULL,
  failures  bigint  NOT NULL,
  logins    bigint  NOT NULL,
  addresses bigint  NOT NULL,
  tries     integer NOT NULL DEFAULT 0,
  by_hand   boolean NOT NULL,
  came_back boolean NOT NULL,
  to_post   text DEFAULT 'begin' CONSTRAINT to_post_is_an_event CHECK (to_post IN ('begin', 'end')),
  kind      text NOT NULL,
  policy    text COLLATE "C" NOT NULL,
  login     text COLLATE "C",
  login_key text COLLATE "C"
) WITH (fillfactor = 50);
CREATE INDEX incidents_by_login ON latch.incidents (login_key) WHERE login_key IS NOT NULL;
COMMENT ON TABLE latch.incidents IS
  'Private. The outbox of --alert-url: each recent attack or siege, and which of its two events is next to post. '
  'due_at is when that may be tried, so it is both the lease and the backoff. came_back means that the same thing had '
  'ended less than 10 minutes before.';

CREATE TABLE latch.alert_post_result (
  id        uuid    NOT NULL,
  event     text    NOT NULL,
  kind      text    NOT NULL,
  database  text    NOT NULL,
  policy    text    NOT NULL,
  login     text,
  since     timestamptz NOT NULL,
  ended_at  timestamptz,
  failures  bigint  NOT NULL,
  logins    bigint  NOT NULL,
  addresses bigint  NOT NULL,
  by_hand   boolean NOT NULL,
  dry_run   boolean NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.alert_post_result IS 'Always empty: the shape of what lease_alert returns.';
