CREATE TABLE latch.alert_counts (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  policy       text COLLATE "C" NOT NULL REFERENCES latch.policies ON DELETE CASCADE,
  attack_id    bigint,
  counted_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
  first_at     timestamptz,
  last_at      timestamptz,
  failures     bigint NOT NULL,
  logins       bigint NOT NULL,
  logins_tried bigint NOT NULL,
  addresses    bigint NOT NULL
);
COMMENT ON TABLE latch.alert_counts IS
  'Private. What prune last counted in an alert window that holds more attempts than latch.alerts reads.';
COMMENT ON COLUMN latch.alert_counts.attack_id IS
  'The episode that names the login, so that erasure has one place to reach. Null for the whole policy''s row.';

CREATE TABLE latch.activity_totals (
  policy    text COLLATE "C" PRIMARY KEY REFERENCES latch.policies ON DELETE CASCADE,
  succeeded bigint NOT NULL,
  failed    bigint NOT NULL,
  refused   bigint NOT NULL
);
COMMENT ON TABLE latch.activity_totals IS
  'Private. Running totals of what prune adds to activity_minutes. They never fall, so metrics can count by them.';
