CREATE OR REPLACE VIEW latch.allowed_networks AS
SELECT e.network, e.allowed_at, e.reason, e.actor FROM latch.ban_exceptions e;

COMMENT ON VIEW latch.allowed_networks IS 'Each network in which no ban applies. Every other limit does.';
COMMENT ON COLUMN latch.allowed_networks.network IS 'The network. disallow_network takes it.';
COMMENT ON COLUMN latch.allowed_networks.allowed_at IS 'When it was last allowed.';
COMMENT ON COLUMN latch.allowed_networks.reason IS 'Why, as whoever allowed it said.';
COMMENT ON COLUMN latch.allowed_networks.actor IS 'The database user who allowed it.';
GRANT SELECT ON latch.allowed_networks TO latch_monitor, latch_support, latch_admin;
