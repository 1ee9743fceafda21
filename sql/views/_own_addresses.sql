CREATE OR REPLACE VIEW latch._own_addresses AS
SELECT t.policy, t.login_key, t.at, n.network
FROM latch.attempt_log t,
     LATERAL (SELECT network(set_masklen(t.client_ip, CASE family(t.client_ip) WHEN 4 THEN 32 ELSE 56 END))
                       AS network) n
WHERE t.cleared_at IS NOT NULL AND t.disowned_at IS NULL
  -- A password alone proves nothing, if something more was asked for.
  AND (t.device_id <> 0 OR coalesce(t.confirmation, '') NOT IN ('asked', 'second_step'))
  -- A guesser can use a proxy, a carrier or an office too. Only some callers make addresses familiar, so look in the
  -- log as well.
  AND NOT t.client_ip <<= ANY ('{127.0.0.0/8, ::1/128}'::cidr[])
  AND NOT EXISTS (SELECT FROM latch.familiar_addresses f WHERE (f.network, f.policy) = (n.network, t.policy) OFFSET 10)
  AND NOT EXISTS (
    SELECT DISTINCT near.login_key
    FROM (SELECT o.login_key, o.client_ip, o.cleared_at FROM latch.attempt_log o
          WHERE o.at <= t.at ORDER BY o.at DESC LIMIT 500) near
    WHERE near.cleared_at IS NOT NULL AND near.client_ip <<= n.network OFFSET 10);

COMMENT ON VIEW latch._own_addresses IS
  'Private. Each sign-in that shows an address to be its login''s own. Look it up by login_key and network.';
