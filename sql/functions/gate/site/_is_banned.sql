CREATE OR REPLACE FUNCTION latch._is_banned(host inet)
RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN EXISTS (SELECT FROM latch.banned_networks b WHERE b.network >>= host)
    AND NOT EXISTS (SELECT FROM latch.ban_exceptions e WHERE e.network >>= host);
END
$$;

COMMENT ON FUNCTION latch._is_banned(inet) IS
  'Private. Whether a ban covers a plain address, and no allowed network does. A claim asks the same in _check_site, '
  'which also needs to know which ban.';
REVOKE ALL ON FUNCTION latch._is_banned(inet) FROM PUBLIC;
