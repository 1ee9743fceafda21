CREATE OR REPLACE FUNCTION latch.factor_is_unreadable(account uuid, factor text, key_ids bytea[])
RETURNS boolean
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN EXISTS (SELECT FROM latch.factors f
                 WHERE f.account_id = account AND f.kind = factor AND substr(f.sealed, 1, 8) <> ALL (key_ids));
END
$$;

COMMENT ON FUNCTION latch.factor_is_unreadable(uuid, text, bytea[]) IS
  'Whether the account has this factor, encrypted under none of these keys. Ask before claiming, so that an attempt '
  'that cannot be compared is not counted.';
REVOKE ALL ON FUNCTION latch.factor_is_unreadable(uuid, text, bytea[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.factor_is_unreadable(uuid, text, bytea[]) TO latch_server;
