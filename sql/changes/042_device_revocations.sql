CREATE TABLE latch.device_revocations (
  policy     text COLLATE "C" PRIMARY KEY REFERENCES latch.policies ON DELETE CASCADE,
  revoked_at timestamptz NOT NULL
);
COMMENT ON TABLE latch.device_revocations IS
  'Private. Every device that a policy made up to this time is revoked, and waits to be pruned.';
