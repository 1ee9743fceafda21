CREATE OR REPLACE FUNCTION latch.has_room_for_passkey(account uuid)
RETURNS boolean
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN (SELECT count(*) FROM latch.passkeys k WHERE k.account_id = account) < 20;
END
$$;

COMMENT ON FUNCTION latch.has_room_for_passkey(uuid) IS
  'Whether the account has fewer than 20 passkeys. Ask before a device makes one that add_passkey would refuse.';
REVOKE ALL ON FUNCTION latch.has_room_for_passkey(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.has_room_for_passkey(uuid) TO latch_server;
