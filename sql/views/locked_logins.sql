CREATE OR REPLACE VIEW latch.locked_logins AS
WITH refusing AS (
  SELECT b.policy, b.locked_until, b.failures, b.streak, b.last_failure_at,
         (CASE WHEN starts_with(b.login_key, 'SHA256:') THEN (b.spellings[cardinality(b.spellings)]).spelling
               ELSE b.login_key END)::text AS login,
         (b.device_id <> 0)::boolean AS known_device,
         (b.streak >= p.max_failures IS TRUE)::boolean AS blocked
  FROM latch.budgets b
  JOIN latch.policies p ON p.name = b.policy
  LEFT JOIN latch.devices d ON d.id = b.device_id
  -- The first test needs no join, so the scan drops most rows by itself.
  -- Written as an equality, it makes the planner expect few rows, and so not read every device.
  WHERE (b.locked_until > (SELECT statement_timestamp())
         OR b.streak >= (SELECT min(max_failures) FROM latch.policies))::integer = 1
    AND (b.locked_until > statement_timestamp() OR b.streak >= p.max_failures)
    AND (b.device_id = 0 OR p.max_devices > 0 AND d.created_at > greatest(
      statement_timestamp() - p.device_lifetime,
      (SELECT r.revoked_at FROM latch.device_revocations r WHERE r.policy = p.name)))
)
-- sqlc reads a union's types from its first branch, so the null goes there.
SELECT r.policy, r.login, NULL::timestamptz AS locked_until, 'blocked'::text AS state,
       r.failures, r.streak AS consecutive_failures, r.known_device, r.last_failure_at
FROM refusing r WHERE r.blocked
UNION ALL
SELECT r.policy, r.login, r.locked_until, 'locked', r.failures, r.streak, r.known_device, r.last_failure_at
FROM refusing r WHERE NOT r.blocked;

COMMENT ON VIEW latch.locked_logins IS 'Each budget that is paused or blocked now. In a dry run, each that would be.';
COMMENT ON COLUMN latch.locked_logins.policy IS 'The policy whose budget it is.';
COMMENT ON COLUMN latch.locked_logins.login IS
  'The folded login, or one spelling of a very long one. unlock_login takes it. It may be anything a stranger typed.';
COMMENT ON COLUMN latch.locked_logins.locked_until IS 'When the pause ends. Null if it is blocked.';
COMMENT ON COLUMN latch.locked_logins.state IS
  'locked, until the pause ends; or blocked, until it is reset or unlocked.';
COMMENT ON COLUMN latch.locked_logins.failures IS 'Failures in the window, as of the last one.';
COMMENT ON COLUMN latch.locked_logins.consecutive_failures IS 'Failures across windows, as of the last one.';
COMMENT ON COLUMN latch.locked_logins.known_device IS
  'True: the budget of one known device. False: the one that all other browsers share.';
COMMENT ON COLUMN latch.locked_logins.last_failure_at IS 'When the last failure was counted.';
GRANT SELECT ON latch.locked_logins TO latch_monitor, latch_support, latch_admin;
