CREATE OR REPLACE VIEW latch.limited_addresses AS
SELECT q.policy, q.network::inet AS client_ip,
       CASE WHEN q.whole_address THEN NULL
            WHEN starts_with(q.login_key, 'SHA256:') THEN coalesce(q.spelling, q.login_key)
            ELSE q.login_key::text END AS login,
       q.used, q.limited_until
FROM latch._spent_quotas q
WHERE q.device_id = 0;

COMMENT ON VIEW latch.limited_addresses IS
  'Each rate quota that refuses an address now. In a dry run, each that would. A known device''s quota has no '
  'address: login_status counts those.';
COMMENT ON COLUMN latch.limited_addresses.policy IS 'The policy whose quota it is.';
COMMENT ON COLUMN latch.limited_addresses.client_ip IS 'The address, or for IPv6 its /56. unlock_address takes it.';
COMMENT ON COLUMN latch.limited_addresses.login IS
  'The folded login that the address may not try; for a very long one, its spelling, or a digest if there were '
  'several. Null for the address''s own quotas, which cover every login.';
COMMENT ON COLUMN latch.limited_addresses.used IS 'How much of the quota is spent.';
COMMENT ON COLUMN latch.limited_addresses.limited_until IS 'When its window ends.';
GRANT SELECT ON latch.limited_addresses TO latch_monitor, latch_support, latch_admin;
