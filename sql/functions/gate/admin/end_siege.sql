CREATE OR REPLACE FUNCTION latch.end_siege(policy text DEFAULT 'login')
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_locked(policy);
  v_changed boolean := EXISTS (
    SELECT FROM latch.site_quotas q WHERE q.policy = v_rules.name AND q.besieged_until IS NOT NULL);
BEGIN
  PERFORM latch._deal_site_quota(v_rules, NULL);
  UPDATE latch.siege_log s SET ends_at = clock_timestamp()
  WHERE s.policy = v_rules.name AND s.refills_at IS NULL AND s.ends_at > clock_timestamp();

  INSERT INTO latch.admin_actions (action, policy, detail)
  VALUES ('end_siege', v_rules.name, jsonb_build_object('changed', v_changed));
  RETURN v_changed;
END
$$;

COMMENT ON FUNCTION latch.end_siege(text) IS
  'Ends a siege, however it began, and refills the site quota. False if there was none. With a site_limit of 0 '
  'there is nothing to refill, and the siege goes on.';
REVOKE ALL ON FUNCTION latch.end_siege(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.end_siege(text) TO latch_admin;
