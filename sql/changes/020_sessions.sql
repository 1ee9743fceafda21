CREATE TABLE latch.session_rules (
  only_row     boolean PRIMARY KEY DEFAULT true CONSTRAINT there_is_one_row CHECK (only_row),
  lifetime     interval NOT NULL DEFAULT '30 days'
    CONSTRAINT lifetime_is_5_minutes_to_400_days CHECK (lifetime BETWEEN '5 minutes' AND '400 days'),
  idle_timeout interval DEFAULT '14 days'
    CONSTRAINT idle_timeout_is_5_minutes_to_400_days CHECK (idle_timeout BETWEEN '5 minutes' AND '400 days'),
  max_sessions integer NOT NULL DEFAULT 100
    CONSTRAINT max_sessions_is_1_to_1000 CHECK (max_sessions BETWEEN 1 AND 1000)
);
INSERT INTO latch.session_rules DEFAULT VALUES;
COMMENT ON TABLE latch.session_rules IS 'The limits on sessions: one row, which latch_admin may update.';
COMMENT ON COLUMN latch.session_rules.only_row IS 'Always true. It keeps the table to one row.';
COMMENT ON COLUMN latch.session_rules.lifetime IS
  'A session ends this long after its sign-in, however much it is used.';
COMMENT ON COLUMN latch.session_rules.idle_timeout IS 'A session ends when unused for this long. Null means never.';
COMMENT ON COLUMN latch.session_rules.max_sessions IS
  'The most sessions that an account may hold, and the most sign-ins that may await its second step.';
GRANT SELECT ON latch.session_rules TO latch_monitor, latch_support, latch_admin;
GRANT UPDATE (lifetime, idle_timeout, max_sessions) ON latch.session_rules TO latch_admin;

CREATE TABLE latch.session_cutoffs (
  only_row     boolean PRIMARY KEY DEFAULT true CONSTRAINT there_is_one_row CHECK (only_row),
  rules_since  timestamptz NOT NULL DEFAULT now(),
  opened_until timestamptz,
  used_until   timestamptz
);
INSERT INTO latch.session_cutoffs DEFAULT VALUES;
COMMENT ON TABLE latch.session_cutoffs IS
  'Private. One row. A session has ended if it was opened by opened_until, or last used by used_until. One that is '
  'older than rules_since is outside the cap, and its idle time starts then.';

ALTER TABLE latch.accounts ADD COLUMN sessions_ended_at timestamptz;
COMMENT ON COLUMN latch.accounts.sessions_ended_at IS
  'Sessions opened by this time have ended. It is set when there are too many to delete at once.';

ALTER TABLE latch.sessions ADD COLUMN last_used_at timestamptz;
COMMENT ON COLUMN latch.sessions.last_used_at IS 'Null until the first use, then written at most once a minute.';

ALTER TABLE latch.pending_sign_ins ADD COLUMN device_id bigint, ADD COLUMN network inet;
COMMENT ON COLUMN latch.pending_sign_ins.device_id IS 'The known device that gave the password, if one did.';
COMMENT ON COLUMN latch.pending_sign_ins.network IS 'Where the password came from, if not from a known device.';

ALTER TABLE latch.session_result ADD COLUMN signed_in_at timestamptz NOT NULL;
ALTER TABLE latch.sign_in_result ADD COLUMN signed_in_at timestamptz;
ALTER TABLE latch.listed_session_result ADD COLUMN last_used_at timestamptz;
