CREATE OR REPLACE VIEW latch.attempts AS
SELECT t.at, t.policy, t.login, t.client_ip, t.outcome, t.compared,
       (t.cleared_at IS NOT NULL)::boolean AS cleared, t.latched, (t.device_id <> 0)::boolean AS known_device,
       t.repeats, t.login_key AS folded_login, t.breached, t.claimed_by,
       coalesce(t.confirmation, CASE WHEN t.cleared_at IS NOT NULL THEN 'only_cleared' END) AS confirmation
FROM latch.attempt_log t;

COMMENT ON VIEW latch.attempts IS
  'Each attempt that was granted or moved a counter, for as long as its policy keeps them.';
COMMENT ON COLUMN latch.attempts.at IS 'When it was claimed.';
COMMENT ON COLUMN latch.attempts.policy IS 'The policy it was claimed under.';
COMMENT ON COLUMN latch.attempts.login IS 'Exactly as the caller passed it. It may be anything a stranger typed.';
COMMENT ON COLUMN latch.attempts.client_ip IS 'Where it came from.';
COMMENT ON COLUMN latch.attempts.outcome IS
  'compare, locked, blocked, rate_limited or invalid. In a dry run, what would have happened, which can also be '
  'besieged or banned.';
COMMENT ON COLUMN latch.attempts.compared IS 'The caller was told to compare the secret.';
COMMENT ON COLUMN latch.attempts.cleared IS 'The secret was right.';
COMMENT ON COLUMN latch.attempts.latched IS 'It started a pause.';
COMMENT ON COLUMN latch.attempts.known_device IS 'It came with a valid device token.';
COMMENT ON COLUMN latch.attempts.repeats IS
  'Further successes of this login in the same minute that have no row, because it was past keep_successes.';
COMMENT ON COLUMN latch.attempts.folded_login IS
  'What all spellings of the login share: for most, its lower case. Searching by it is quick.';
COMMENT ON COLUMN latch.attempts.breached IS 'The password was right, but was refused because it is in a breach.';
COMMENT ON COLUMN latch.attempts.claimed_by IS
  'The database user who claimed it. Null if it was logged by the first release.';
COMMENT ON COLUMN latch.attempts.confirmation IS
  'For a right password: asked, for a code that has not been entered; entered; would_ask, in a dry run or with '
  'confirm_strangers off; or why no code was needed: known_device, familiar_address, waived, second_step, '
  'cannot_mail, or only_cleared, if the caller used clear_login_attempt. Null for any other attempt.';
GRANT SELECT ON latch.attempts TO latch_monitor, latch_support, latch_admin;
