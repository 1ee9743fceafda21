-- This is a view and not a function because limited_addresses needs it. PostgreSQL checks a function inside a view
-- against whoever reads the view, but a view inside a view against its owner.
CREATE OR REPLACE VIEW latch._spent_quotas AS
SELECT q.login_key, q.network, q.policy, q.device_id, q.spelling, q.used,
       (q.login_key = '' OR q.named)::boolean AS whole_address,
       (q.opened_at + p.rate_window)::timestamptz AS limited_until
FROM latch.quotas q
JOIN latch.policies p ON p.name = q.policy
-- The first test needs no join, so the scan drops most rows by itself.
WHERE q.used >= (SELECT min(least(pair_limit, address_limit)) FROM latch.policies)
  AND q.opened_at > statement_timestamp() - p.rate_window
  AND q.used >= CASE WHEN q.login_key <> '' AND NOT q.named THEN p.pair_limit
                     WHEN NOT q.network <<= ANY (p.exempt_networks) THEN p.address_limit END;

COMMENT ON VIEW latch._spent_quotas IS
  'Private. Each row of latch.quotas that has reached the limit that applies to it, and so refuses now.';
