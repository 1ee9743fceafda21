CREATE OR REPLACE VIEW latch.attacks AS
SELECT a.policy, a.kind, a.login, a.first_at, a.last_at, a.failures FROM latch.attack_log a
WHERE a.kind <> 'stale_client';

COMMENT ON VIEW latch.attacks IS
  'Each episode of guessing or stuffing, past ones too, as of the last prune. It ends after an alert_window with no '
  'more of it, or a day if it is slow, and is kept for 400 days longer than keep_attempts.';
COMMENT ON COLUMN latch.attacks.policy IS 'The policy attacked.';
COMMENT ON COLUMN latch.attacks.kind IS
  'guessing or stuffing, as in latch.alerts. slow_stuffing: for over a day, strangers failed at far more logins than '
  'is usual here. detection_status says whether that can be told yet.';
COMMENT ON COLUMN latch.attacks.login IS
  'The folded login that was guessed at, until it is erased or past keep_attempts. It may be anything a stranger '
  'typed.';
COMMENT ON COLUMN latch.attacks.first_at IS 'Its first failure.';
COMMENT ON COLUMN latch.attacks.last_at IS 'Its latest failure.';
COMMENT ON COLUMN latch.attacks.failures IS
  'Logged attempts that were not cleared. A siege''s refusals are in latch.sieges.';
GRANT SELECT ON latch.attacks TO latch_monitor, latch_support, latch_admin;
