CREATE OR REPLACE VIEW latch._slow_attacks_now AS
SELECT e.kind, e.policy, e.failures, e.first_at, e.last_at
FROM latch.policies p JOIN latch.attack_log e ON (e.policy, e.kind) = (p.name, 'slow_stuffing')
WHERE e.last_at > statement_timestamp() - interval '24 hours' AND p.stuffing_logins IS NOT NULL;

COMMENT ON VIEW latch._slow_attacks_now IS 'Private. Each episode of slow stuffing that is under way.';
