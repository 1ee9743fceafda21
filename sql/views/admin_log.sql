CREATE OR REPLACE VIEW latch.admin_log AS
SELECT a.at, a.actor, a.action, a.policy, a.login, a.client_ip, a.detail, a.reason, a.operator
FROM latch.admin_actions a;

COMMENT ON VIEW latch.admin_log IS 'Who unlocked or changed what. It is never pruned.';
COMMENT ON COLUMN latch.admin_log.at IS 'When.';
COMMENT ON COLUMN latch.admin_log.actor IS 'The database user who was connected.';
COMMENT ON COLUMN latch.admin_log.action IS
  'The function called, or insert_policy, update_policy, delete_policy or update_session_rules.';
COMMENT ON COLUMN latch.admin_log.policy IS 'The policy concerned. Empty for a ban, which holds under all.';
COMMENT ON COLUMN latch.admin_log.login IS 'The login concerned, until it is forgotten.';
COMMENT ON COLUMN latch.admin_log.client_ip IS 'The address or network concerned.';
COMMENT ON COLUMN latch.admin_log.detail IS 'What changed: for a policy, each setting with its old and new value.';
COMMENT ON COLUMN latch.admin_log.reason IS
  'Why, as given to annotate_actions or to a ban. It is forgotten with the row''s login.';
COMMENT ON COLUMN latch.admin_log.operator IS
  'The person behind a shared database user, as the actor told annotate_actions. Latch does not check it.';
GRANT SELECT ON latch.admin_log TO latch_monitor, latch_support, latch_admin;
