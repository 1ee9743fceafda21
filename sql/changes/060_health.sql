CREATE TABLE latch.heartbeat (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  at       timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE latch.heartbeat IS 'Private. One row, which rehearse_claim rewrites so that it has a write to commit.';
INSERT INTO latch.heartbeat DEFAULT VALUES;

CREATE TABLE latch.note_result (
  check_name text NOT NULL,
  problem    text NOT NULL,
  fix        text NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.note_result IS 'Always empty: the shape of what check_notes returns.';
