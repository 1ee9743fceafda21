CREATE TABLE latch.ban_problem_result (
  place   integer NOT NULL,
  problem text    NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.ban_problem_result IS 'Always empty: the shape of what check_bans returns.';

CREATE TABLE latch.suggested_ban_result (
  network   cidr   NOT NULL,
  failures  bigint NOT NULL,
  succeeded bigint NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.suggested_ban_result IS 'Always empty: the shape of what suggest_bans returns.';
