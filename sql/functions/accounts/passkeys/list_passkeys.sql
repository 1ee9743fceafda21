CREATE OR REPLACE FUNCTION latch.list_passkeys(account uuid)
RETURNS SETOF latch.passkeys
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY SELECT * FROM latch.passkeys k WHERE k.account_id = account ORDER BY k.created_at;
END
$$;

COMMENT ON FUNCTION latch.list_passkeys(uuid) IS
  'The passkeys of an account, oldest first.';
REVOKE ALL ON FUNCTION latch.list_passkeys(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.list_passkeys(uuid) TO latch_server;
