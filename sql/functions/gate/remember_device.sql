CREATE OR REPLACE FUNCTION latch.remember_device(login text, policy text DEFAULT 'login')
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN latch._add_device(latch._policy_named(policy), login, is_offer => false);
END
$$;

COMMENT ON FUNCTION latch.remember_device(text, text) IS
  'Call after a complete sign-in: returns a token for a cookie, which gives that browser a budget of its own. Null if '
  'the policy has no known devices.';
REVOKE ALL ON FUNCTION latch.remember_device(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.remember_device(text, text) TO latch_app, latch_server;
