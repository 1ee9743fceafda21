CREATE TABLE latch.diagnosis_result (
  blocks      boolean NOT NULL,
  policy      text    NOT NULL,
  cause       text    NOT NULL,
  explanation text    NOT NULL,
  fix         text    NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.diagnosis_result IS 'Always empty: the shape of what diagnose_login returns.';
COMMENT ON COLUMN latch.diagnosis_result.blocks IS
  'True: it refuses a sign-in now, at least from some browsers. False: it is only worth knowing.';
COMMENT ON COLUMN latch.diagnosis_result.policy IS 'The policy concerned. Empty if it is no one policy.';
COMMENT ON COLUMN latch.diagnosis_result.cause IS 'A fixed word for programs, such as locked or address_limited.';
COMMENT ON COLUMN latch.diagnosis_result.explanation IS 'What is so, in words. It may quote a mail relay.';
COMMENT ON COLUMN latch.diagnosis_result.fix IS 'What to do, in words. Empty if there is nothing to do.';
