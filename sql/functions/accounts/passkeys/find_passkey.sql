CREATE OR REPLACE FUNCTION latch.find_passkey(credential_id bytea)
RETURNS SETOF latch.passkeys
LANGUAGE plpgsql STABLE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY SELECT * FROM latch.passkeys k WHERE k.id = credential_id;
END
$$;

COMMENT ON FUNCTION latch.find_passkey(bytea) IS
  'The passkey with this credential id.';
REVOKE ALL ON FUNCTION latch.find_passkey(bytea) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.find_passkey(bytea) TO latch_server;
