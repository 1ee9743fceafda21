CREATE OR REPLACE FUNCTION latch.session_id_of_hash(token_hash bytea)
RETURNS uuid
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN (
    SELECT s.id FROM latch.sessions s
    WHERE s.token_hash = session_id_of_hash.token_hash AND latch._session_is_live(s));
END
$$;

COMMENT ON FUNCTION latch.session_id_of_hash(bytea) IS
  'The id of the live session whose token has this SHA-256, or null. The hash comes from a verified domain cookie.';
REVOKE ALL ON FUNCTION latch.session_id_of_hash(bytea) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.session_id_of_hash(bytea) TO latch_server;
