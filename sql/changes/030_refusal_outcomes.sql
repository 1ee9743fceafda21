COMMENT ON COLUMN latch.sign_in_result.outcome IS
  'signed_in, with a new session; proved, when the session may make one change; second_step_due, with a pending '
  'token; breach_check_due, when the password is right but was not checked; or a refusal that the function names.';
