CREATE OR REPLACE FUNCTION latch.take_challenge(challenge text, session_id uuid)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  UPDATE latch.challenges c SET taken = true
  WHERE c.token_hash = latch._token_hash(challenge) AND c.session_id IS NOT DISTINCT FROM take_challenge.session_id
    AND NOT c.taken AND c.expires_at > clock_timestamp();
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch.take_challenge(text, uuid) IS
  'Call before verifying a response: true once for a live challenge of this session, or of none. A response that then '
  'fails has still spent it.';
REVOKE ALL ON FUNCTION latch.take_challenge(text, uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.take_challenge(text, uuid) TO latch_server;
