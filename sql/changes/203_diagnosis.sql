ALTER TABLE latch.diagnosis_result
  ADD COLUMN action text NOT NULL, ADD COLUMN target text NOT NULL, ADD COLUMN undo_since timestamptz;
COMMENT ON COLUMN latch.diagnosis_result.action IS
  'The function that carries out the fix, such as unlock_person. Empty if there is none.';
COMMENT ON COLUMN latch.diagnosis_result.target IS
  'The login, address or network to call it with, under this row''s policy if it takes one. Empty if it takes none.';
COMMENT ON COLUMN latch.diagnosis_result.undo_since IS 'For force_reset, the time that would undo this cause.';

CREATE TABLE latch.used_requests (
  id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  asked_at timestamptz NOT NULL,
  policy   text COLLATE "C" NOT NULL
);
CREATE INDEX used_requests_by_age ON latch.used_requests (asked_at);
COMMENT ON TABLE latch.used_requests IS
  'Private. A row for each requested code of the last day that was entered, or whose link was opened.';

CREATE TABLE latch.siege_codes_result (
  asked              bigint NOT NULL,
  entered            bigint NOT NULL,
  usual_new_browsers bigint,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.siege_codes_result IS 'Always empty: the shape of what siege_codes returns.';
COMMENT ON COLUMN latch.siege_codes_result.asked IS 'Codes granted on request in the last hour. Anyone can ask.';
COMMENT ON COLUMN latch.siege_codes_result.entered IS 'Those that were used, which takes the owner''s mailbox.';
COMMENT ON COLUMN latch.siege_codes_result.usual_new_browsers IS
  'Logins that signed in from a new browser in this hour of the day: the median of the last week. Null if the log '
  'does not reach back a day.';
