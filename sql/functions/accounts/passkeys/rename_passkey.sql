CREATE OR REPLACE FUNCTION latch.rename_passkey(session_id uuid, credential_id bytea, name text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  -- This needs a proof too: a stolen session could otherwise swap names, and have the owner remove the wrong key.
  v_account latch.accounts := latch._spend_owner_proof(session_id);
BEGIN
  UPDATE latch.passkeys k SET name = latch._passkey_name(rename_passkey.name)
  WHERE k.id = credential_id AND k.account_id = v_account.id;
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch.rename_passkey(uuid, bytea, text) IS
  'Call after prove_owner: renames a passkey. False if the account has no such passkey.';
REVOKE ALL ON FUNCTION latch.rename_passkey(uuid, bytea, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.rename_passkey(uuid, bytea, text) TO latch_server;
