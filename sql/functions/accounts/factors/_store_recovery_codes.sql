CREATE OR REPLACE FUNCTION latch._store_recovery_codes(account uuid, code_hashes bytea[], session_id uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  DELETE FROM latch.recovery_codes r WHERE r.account_id = account;
  INSERT INTO latch.recovery_codes (account_id, code_hash, take_back_id)
  SELECT account, unnest(code_hashes), latch._take_back_of_session(session_id);
END
$$;

COMMENT ON FUNCTION latch._store_recovery_codes(uuid, bytea[], uuid) IS
  'Private. Replaces the recovery codes of an account.';
REVOKE ALL ON FUNCTION latch._store_recovery_codes(uuid, bytea[], uuid) FROM PUBLIC;
