CREATE OR REPLACE VIEW latch.limited_addresses AS
SELECT q.policy, q.network::inet AS client_ip,
       CASE WHEN q.login_key IN ('', 'CHALLENGE') THEN NULL
            WHEN starts_with(q.login_key, 'SHA256:') THEN coalesce(q.spelling, q.login_key)
            ELSE q.login_key::text END AS login,
       q.used, (q.opened_at + p.rate_window)::timestamptz AS limited_until
FROM latch.quotas q
JOIN latch.policies p ON p.name = q.policy
-- The first test needs no join, so the scan drops most rows by itself.
WHERE q.used >= (SELECT min(least(pair_limit, address_limit)) FROM latch.policies)
  AND q.device_id = 0
  AND q.opened_at > statement_timestamp() - p.rate_window
  AND q.used >= CASE WHEN q.login_key NOT IN ('', 'CHALLENGE') THEN p.pair_limit
                     WHEN NOT q.network <<= ANY (p.exempt_networks) THEN p.address_limit END;

COMMENT ON VIEW latch.limited_addresses IS 'Each rate quota that refuses an address now. In a dry run, each that would. A known device''s quota has no address: login_status counts those.';
COMMENT ON COLUMN latch.limited_addresses.policy IS 'The policy whose quota it is.';
COMMENT ON COLUMN latch.limited_addresses.client_ip IS 'The address, or for IPv6 its /56. unlock_address takes it.';
COMMENT ON COLUMN latch.limited_addresses.login IS 'The folded login that the address may not try; for a very long one, its spelling, or a digest if there were several. Null for the address''s own quotas, of attempts and of passkey challenges.';
COMMENT ON COLUMN latch.limited_addresses.used IS 'How much of the quota is spent.';
COMMENT ON COLUMN latch.limited_addresses.limited_until IS 'When its window ends.';
GRANT SELECT ON latch.limited_addresses TO latch_monitor, latch_support, latch_admin;
