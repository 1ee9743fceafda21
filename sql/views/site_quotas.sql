CREATE OR REPLACE VIEW latch.site_quotas AS
SELECT p.name AS policy, p.site_limit, p.site_window, quota.used, quota.refills_at,
       greatest(by_hand.ends_at, CASE WHEN quota.used >= p.site_limit THEN quota.refills_at END) AS besieged_until,
       p.enforced
FROM latch.policies p,
LATERAL (SELECT make_interval(secs => date_part('epoch', p.site_window)) AS length) w,
LATERAL (
  SELECT coalesce(sum(s.used) FILTER (WHERE s.opened_at > clock_timestamp() - w.length), 0)::integer AS used,
         date_bin(w.length, clock_timestamp(), min(s.opened_at)) + w.length AS refills_at
  FROM latch.site_shares s WHERE s.policy = p.name) quota,
LATERAL (
  SELECT max(s.ends_at) AS ends_at FROM latch.siege_log s
  WHERE s.policy = p.name AND s.refills_at IS NULL AND s.ends_at > clock_timestamp()) by_hand;

COMMENT ON VIEW latch.site_quotas IS 'How the site quota of each policy stands now.';
COMMENT ON COLUMN latch.site_quotas.policy IS 'The policy.';
COMMENT ON COLUMN latch.site_quotas.site_limit IS 'Its limit. Null if the quota is off.';
COMMENT ON COLUMN latch.site_quotas.site_window IS 'How often the quota refills.';
COMMENT ON COLUMN latch.site_quotas.used IS 'Strangers'' attempts compared in this window and not cleared.';
COMMENT ON COLUMN latch.site_quotas.refills_at IS 'When this window ends. Null if the quota is off.';
COMMENT ON COLUMN latch.site_quotas.besieged_until IS
  'When strangers are next let in. Null unless the policy is under siege.';
COMMENT ON COLUMN latch.site_quotas.enforced IS 'False in a dry run, when a siege refuses nobody.';
GRANT SELECT ON latch.site_quotas TO latch_monitor, latch_support, latch_admin;
