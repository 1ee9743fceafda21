CREATE OR REPLACE FUNCTION latch.recovery_codes_are_unused(account uuid, code_hashes bytea[])
RETURNS boolean
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  -- This is not counted as an attempt, so it must not answer for a single guess.
  RETURN (SELECT count(*) > 1 AND count(*) = cardinality(code_hashes) FROM latch.recovery_codes r
          WHERE r.account_id = account AND r.code_hash = ANY (code_hashes));
END
$$;

COMMENT ON FUNCTION latch.recovery_codes_are_unused(uuid, bytea[]) IS
  'Whether every code of a set that was given out still works. Always false for a single code.';
REVOKE ALL ON FUNCTION latch.recovery_codes_are_unused(uuid, bytea[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.recovery_codes_are_unused(uuid, bytea[]) TO latch_server;
