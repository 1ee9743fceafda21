CREATE OR REPLACE FUNCTION latch.count_unreadable_factors(key_ids bytea[])
RETURNS bigint
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN (SELECT count(*) FROM latch.factors f WHERE substr(f.sealed, 1, 8) <> ALL (key_ids));
END
$$;

COMMENT ON FUNCTION latch.count_unreadable_factors(bytea[]) IS
  'How many TOTP secrets and PINs are encrypted under none of these keys. It reads every factor.';
REVOKE ALL ON FUNCTION latch.count_unreadable_factors(bytea[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.count_unreadable_factors(bytea[]) TO latch_server;
