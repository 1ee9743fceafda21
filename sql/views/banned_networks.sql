CREATE OR REPLACE VIEW latch.banned_networks AS
SELECT b.network, b.banned_at, b.until, b.reason, b.actor,
       (SELECT coalesce(sum(c.refused), 0) FROM latch.ban_counters c WHERE c.network = b.network)::bigint AS refused
FROM latch.bans b WHERE (b.until > statement_timestamp()) IS NOT FALSE;

COMMENT ON VIEW latch.banned_networks IS
  'Each ban in force. A ban holds under every policy, but not in latch.allowed_networks.';
COMMENT ON COLUMN latch.banned_networks.network IS 'The network. unban_network takes it.';
COMMENT ON COLUMN latch.banned_networks.banned_at IS 'When it was last banned.';
COMMENT ON COLUMN latch.banned_networks.until IS 'When the ban ends. Null if it has no end.';
COMMENT ON COLUMN latch.banned_networks.reason IS 'Why, as whoever banned it said.';
COMMENT ON COLUMN latch.banned_networks.actor IS 'The database user who banned it.';
COMMENT ON COLUMN latch.banned_networks.refused IS
  'Claims that it has refused, or would have in a dry run. Renewing it keeps the count. Where bans overlap, the one '
  'that lasts longest counts. Past about 1,600 it is an estimate, good to a few percent.';
GRANT SELECT ON latch.banned_networks TO latch_monitor, latch_support, latch_admin;
