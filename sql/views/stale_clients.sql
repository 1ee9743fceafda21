CREATE OR REPLACE VIEW latch.stale_clients AS
SELECT s.policy::text AS policy, s.login::text AS login, s.network::cidr AS network,
       s.first_at::timestamptz AS first_at, s.last_at::timestamptz AS last_at, s.failures::bigint AS failures
FROM latch._stale_logins_now s WHERE NOT s.recorded
UNION ALL
SELECT e.policy, e.login, (SELECT s.network FROM latch._stale_failures s
                           WHERE (s.login_key, s.policy, s.at) = (e.login_key, e.policy, e.last_at) LIMIT 1),
       e.first_at, e.last_at, e.failures
FROM latch.attack_log e WHERE e.kind = 'stale_client' AND e.login_key IS NOT NULL;

COMMENT ON VIEW latch.stale_clients IS
  'Each run of failures that would be guessing, but that came from an address where the login had signed in before, '
  'and that 10 logins or fewer use. It is probably an app that retries an old password, and is no attack.';
COMMENT ON COLUMN latch.stale_clients.policy IS 'The policy that it fails under.';
COMMENT ON COLUMN latch.stale_clients.login IS 'The folded login.';
COMMENT ON COLUMN latch.stale_clients.network IS 'The address, or IPv6 /56. Null once the log no longer shows it.';
COMMENT ON COLUMN latch.stale_clients.first_at IS 'Its first failure.';
COMMENT ON COLUMN latch.stale_clients.last_at IS 'Its latest failure, as of the last prune that saw it.';
COMMENT ON COLUMN latch.stale_clients.failures IS 'Logged attempts that were not cleared.';
GRANT SELECT ON latch.stale_clients TO latch_monitor, latch_support, latch_admin;
