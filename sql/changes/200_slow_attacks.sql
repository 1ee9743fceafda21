ALTER TABLE latch.attack_log
  DROP CONSTRAINT kind_is_known,
  ADD CONSTRAINT kind_is_known CHECK (kind IN ('guessing', 'stuffing', 'slow_stuffing', 'stale_client')) NOT VALID,
  ADD COLUMN suggested_limit integer;
COMMENT ON TABLE latch.attack_log IS
  'Private. Each episode of an attack, or of a stale client. Read latch.attacks and latch.stale_clients instead.';
COMMENT ON COLUMN latch.attack_log.suggested_limit IS
  'For slow_stuffing, what suggest_site_limit gave without it. The attack may outlast the log of ordinary days.';

CREATE TABLE latch.stranger_hours (
  id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at            timestamptz NOT NULL,
  last_at       timestamptz NOT NULL,
  failures      bigint NOT NULL,
  failed_logins bigint NOT NULL,
  signed_in     bigint NOT NULL,
  policy        text COLLATE "C" NOT NULL REFERENCES latch.policies ON DELETE CASCADE
);
CREATE INDEX stranger_hours_by_time ON latch.stranger_hours (policy, at);
COMMENT ON TABLE latch.stranger_hours IS
  'Private. What slow stuffing is judged by, for each hour that had an attempt. It holds no login or address.';
COMMENT ON COLUMN latch.stranger_hours.last_at IS 'The latest attempt that it counts.';
COMMENT ON COLUMN latch.stranger_hours.failures IS 'Strangers'' attempts that were not cleared.';
COMMENT ON COLUMN latch.stranger_hours.failed_logins IS
  'Logins at which a stranger failed, typos and stale clients aside. Each counts once in half a day.';
COMMENT ON COLUMN latch.stranger_hours.signed_in IS 'Logins that signed in. Each counts once in half a day.';

CREATE TABLE latch.stranger_progress (
  counted_to timestamptz NOT NULL,
  only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
COMMENT ON TABLE latch.stranger_progress IS
  'Private. One row: the time up to which prune has counted the attempt log into stranger_hours. It is apart from '
  'summary_progress so that an upgraded site learns its usual from the log that it already has.';
INSERT INTO latch.stranger_progress VALUES ('-infinity');

ALTER TABLE latch.attempt_log ADD COLUMN recovered_at timestamptz, ADD COLUMN disowned_at timestamptz;
COMMENT ON COLUMN latch.attempt_log.recovered_at IS
  'For a right password: when the owner replaced it, leaving whoever gave it with nothing.';
COMMENT ON COLUMN latch.attempt_log.disowned_at IS
  'For a right password: when a reset treated it as an intruder''s. Its address is then not known as the owner''s.';

ALTER TABLE latch.suspect_result
  ADD COLUMN got_in boolean NOT NULL,
  ADD COLUMN reset_at timestamptz,
  ADD COLUMN advice text;
COMMENT ON COLUMN latch.suspect_result.got_in IS 'False if it was asked for a mailed code, which was not entered.';
COMMENT ON COLUMN latch.suspect_result.reset_at IS 'When an operator or the owner reset the login afterwards.';
COMMENT ON COLUMN latch.suspect_result.advice IS
  'take_back: force a reset, and undo what followed. force_reset: the password is known, but nobody got in. '
  'send_reset: the same, but it may have been the owner, who gave up. Null: nothing, or it is done.';

CREATE TABLE latch.confirmation_result (
  asked            bigint NOT NULL,
  entered          bigint NOT NULL,
  known_device     bigint NOT NULL,
  familiar_address bigint NOT NULL,
  second_step      bigint NOT NULL,
  waived           bigint NOT NULL,
  cannot_mail      bigint NOT NULL,
  would_ask        bigint NOT NULL,
  only_cleared     bigint NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.confirmation_result IS 'Always empty: the shape of what confirmations returns.';

CREATE TABLE latch.detection_result (
  policy              text NOT NULL,
  summarised_to       timestamptz,
  stale               boolean NOT NULL,
  slow_stuffing       text NOT NULL,
  failed_logins       bigint NOT NULL,
  usual_failed_logins bigint,
  guessing_off        boolean NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.detection_result IS 'Always empty: the shape of what detection_status returns.';
