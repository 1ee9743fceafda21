ALTER TABLE latch.policies
  ADD COLUMN keep_successes integer DEFAULT 20
  CONSTRAINT keep_successes_is_1_to_1000 CHECK (keep_successes BETWEEN 1 AND 1000);
COMMENT ON COLUMN latch.policies.keep_successes IS
  'Successes of one login in a rate_window that each keep a row of the attempt log. Later ones share rows. Null: all '
  'do.';

ALTER TABLE latch.attempt_log ADD COLUMN repeats integer NOT NULL DEFAULT 0;
