CREATE OR REPLACE VIEW latch.sieges AS
SELECT s.policy, s.started_at, s.ends_at, (s.refused + counted.refused)::bigint AS refused,
       (s.refills_at IS NULL)::boolean AS by_hand
FROM latch.siege_log s,
     LATERAL (SELECT coalesce(sum(c.refused), 0) AS refused FROM latch.siege_counters c WHERE c.siege_id = s.id) counted
-- If the last unit was given back before anyone was refused, there was no siege to speak of.
WHERE s.refills_at IS NULL OR s.ends_at = s.refills_at OR s.refused + counted.refused > 0;

COMMENT ON VIEW latch.sieges IS
  'Each siege, past ones too. A quota that is spent in several windows makes a siege in each. In a dry run, each that '
  'there would have been.';
COMMENT ON COLUMN latch.sieges.policy IS 'The policy under siege.';
COMMENT ON COLUMN latch.sieges.started_at IS 'When the quota ran out, or an operator began it.';
COMMENT ON COLUMN latch.sieges.ends_at IS 'When it ended, or is due to.';
COMMENT ON COLUMN latch.sieges.refused IS
  'Strangers refused since the claim that began the siege committed. Past about 1,600 it is an estimate, good to a '
  'few percent.';
COMMENT ON COLUMN latch.sieges.by_hand IS 'An operator began it.';
GRANT SELECT ON latch.sieges TO latch_monitor, latch_support, latch_admin;
