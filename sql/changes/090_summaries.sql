ALTER TABLE latch.attempt_log
  ADD COLUMN breached boolean NOT NULL DEFAULT false,
  ADD COLUMN claimed_by text;

ALTER TABLE latch.siege_counters ADD COLUMN last_at timestamptz;

CREATE TABLE latch.summarised_refusals (
  siege_id bigint PRIMARY KEY REFERENCES latch.siege_log ON DELETE CASCADE,
  refused  bigint NOT NULL
);
COMMENT ON TABLE latch.summarised_refusals IS
  'Private. How many of a siege''s refusals activity_minutes holds. It is a table of its own so that prune locks no '
  'row that a refusal writes.';

CREATE TABLE latch.summary_progress (
  counted_to  timestamptz NOT NULL,
  searched_to timestamptz NOT NULL,
  only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
COMMENT ON TABLE latch.summary_progress IS
  'Private. One row: the times up to which prune has counted the attempt log into activity_minutes, and has searched '
  'it for attacks.';
INSERT INTO latch.summary_progress VALUES ('-infinity', '-infinity');

CREATE TABLE latch.activity_minutes (
  id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at        timestamptz NOT NULL,
  succeeded bigint NOT NULL,
  failed    bigint NOT NULL,
  refused   bigint NOT NULL,
  policy    text COLLATE "C" NOT NULL REFERENCES latch.policies ON DELETE CASCADE
);
CREATE INDEX activity_by_time ON latch.activity_minutes (policy, at);
COMMENT ON TABLE latch.activity_minutes IS
  'Private. The counts of each minute that had an attempt, with no login or address. Call latch.activity instead.';

CREATE TABLE latch.attack_log (
  id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  first_at  timestamptz NOT NULL,
  last_at   timestamptz NOT NULL,
  failures  bigint NOT NULL,
  kind      text NOT NULL CONSTRAINT kind_is_known CHECK (kind IN ('guessing', 'stuffing')),
  policy    text COLLATE "C" NOT NULL REFERENCES latch.policies ON DELETE CASCADE,
  login     text COLLATE "C",
  login_key text COLLATE "C"
);
CREATE INDEX attacks_by_time ON latch.attack_log (policy, kind, last_at);
CREATE INDEX attacks_by_login ON latch.attack_log (login_key, last_at) WHERE login_key IS NOT NULL;
CREATE INDEX named_attacks_by_time ON latch.attack_log (policy, last_at) WHERE login_key IS NOT NULL;
COMMENT ON TABLE latch.attack_log IS 'Private. Each episode of guessing or stuffing. Read latch.attacks instead.';

CREATE TABLE latch.activity_result (
  at        timestamptz NOT NULL,
  succeeded bigint NOT NULL,
  failed    bigint NOT NULL,
  refused   bigint NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.activity_result IS 'Always empty: the shape of what activity returns.';

CREATE TABLE latch.network_result (
  network   cidr   NOT NULL,
  failures  bigint NOT NULL,
  logins    bigint NOT NULL,
  addresses bigint NOT NULL,
  succeeded bigint NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.network_result IS 'Always empty: the shape of what top_networks returns.';

CREATE TABLE latch.suspect_result (
  at         timestamptz NOT NULL,
  login      text NOT NULL,
  client_ip  inet,
  confidence text NOT NULL,
  reason     text NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.suspect_result IS 'Always empty: the shape of what suspect_sign_ins returns.';
