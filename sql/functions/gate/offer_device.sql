CREATE OR REPLACE FUNCTION latch.offer_device(login text, policy text DEFAULT 'login')
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN latch._add_device(latch._policy_named(policy), login, is_offer => true);
END
$$;

COMMENT ON FUNCTION latch.offer_device(text, text) IS
  'remember_device for a client that may keep no cookies. It evicts no device but the last offer, if that was never '
  'presented. Null if there is no room.';
REVOKE ALL ON FUNCTION latch.offer_device(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.offer_device(text, text) TO latch_app, latch_server;
