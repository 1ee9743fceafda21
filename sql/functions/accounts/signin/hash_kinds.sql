CREATE OR REPLACE FUNCTION latch.hash_kinds()
RETURNS text[]
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  -- One index probe a kind, however many accounts there are.
  RETURN ARRAY(
    WITH RECURSIVE kinds (kind) AS (
      SELECT min(a.hash_kind) FROM latch.accounts a
      UNION ALL
      SELECT (SELECT min(a.hash_kind) FROM latch.accounts a WHERE a.hash_kind > k.kind)
      FROM kinds k WHERE k.kind IS NOT NULL)
    SELECT k.kind FROM kinds k WHERE k.kind IS NOT NULL);
END
$$;

COMMENT ON FUNCTION latch.hash_kinds() IS
  'The kinds of password hash stored, so that the response floor can outlast the slowest.';
REVOKE ALL ON FUNCTION latch.hash_kinds() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.hash_kinds() TO latch_server, latch_admin;
