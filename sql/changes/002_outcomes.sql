ALTER TABLE latch.sign_in_result ADD COLUMN outcome text NOT NULL;
COMMENT ON COLUMN latch.sign_in_result.outcome IS
  'signed_in, with a new session; proved, when the session may make one change; second_step_due, with a pending '
  'token; breach_check_due, when the password is right but was not checked; or counter_went_back, for a passkey.';

ALTER TABLE latch.password_result ADD COLUMN outcome text NOT NULL;
COMMENT ON COLUMN latch.password_result.outcome IS
  'compare, with a hash; no_password, for an unknown or disabled account or one that has none; '
  'or not_granted, when the attempt does not pay for a read.';
