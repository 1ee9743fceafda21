CREATE TABLE latch.pruned_attempts (
  policy text COLLATE "C" PRIMARY KEY,
  up_to  timestamptz NOT NULL
);
COMMENT ON TABLE latch.pruned_attempts IS
  'Private. A time before which the log has no attempt of a policy, for those that keep theirs less long than others.';
