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
  'Call after a complete sign-in, second factor included: returns a token for a cookie, which gives that browser a '
  'budget of its own. The token is stored hashed, fits this exact spelling and lasts device_lifetime. Past '
  'max_devices, those never presented are evicted first, then the longest unused. Null if the login is invalid or the '
  'policy has no known devices.';
REVOKE ALL ON FUNCTION latch.remember_device(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.remember_device(text, text) TO latch_app, latch_server;
