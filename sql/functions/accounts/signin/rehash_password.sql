CREATE OR REPLACE FUNCTION latch.rehash_password(account_id uuid, compared_hash text, new_hash text, new_kind text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  UPDATE latch.accounts a SET password_hash = new_hash, hash_kind = new_kind
  WHERE a.id = account_id AND a.password_hash = compared_hash;
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch.rehash_password(uuid, text, text, text) IS
  'Stores a fresh hash of the same password, if the stored hash is still the one that was compared.';
REVOKE ALL ON FUNCTION latch.rehash_password(uuid, text, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.rehash_password(uuid, text, text, text) TO latch_server;
