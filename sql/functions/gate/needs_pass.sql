CREATE OR REPLACE FUNCTION latch.needs_pass(client_ip inet DEFAULT NULL, policy text DEFAULT 'login')
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_host inet := latch._plain_address(client_ip);
BEGIN
  IF NOT v_rules.enforced OR (v_host <<= ANY (v_rules.exempt_networks)) IS TRUE THEN
    RETURN false;
  END IF;
  RETURN EXISTS (SELECT FROM latch.site_quotas q WHERE q.policy = v_rules.name AND q.besieged_until IS NOT NULL)
    OR v_rules.site_limit IS NOT NULL AND latch._had_enough_until(v_rules, NULL, NULL, v_host) IS NOT NULL;
END
$$;

COMMENT ON FUNCTION latch.needs_pass(inet, text) IS
  'Whether a siege of the site, or of this address alone, would refuse a new browser now. It counts nothing, so a '
  'sign-in page can ask it before showing a CAPTCHA.';
REVOKE ALL ON FUNCTION latch.needs_pass(inet, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.needs_pass(inet, text) TO latch_app, latch_server;
