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
