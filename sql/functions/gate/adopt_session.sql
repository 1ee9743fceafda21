CREATE OR REPLACE FUNCTION latch.adopt_session(login text, policy text DEFAULT 'login')
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
BEGIN
  IF EXISTS (SELECT FROM latch.device_revocations r WHERE r.policy = v_rules.name) THEN
    RETURN NULL;
  END IF;
  RETURN latch._add_device(v_rules, login, is_offer => false);
END
$$;

COMMENT ON FUNCTION latch.adopt_session(text, text) IS
  'remember_device for a browser whose session began before the app used Latch. Call it once for each such session. '
  'Null if revoke_all_devices has ever been called for the policy, since that session''s cookie may have leaked too.';
REVOKE ALL ON FUNCTION latch.adopt_session(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.adopt_session(text, text) TO latch_app, latch_server;
