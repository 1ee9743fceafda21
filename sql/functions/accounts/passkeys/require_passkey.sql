CREATE OR REPLACE FUNCTION latch.require_passkey(session_id uuid, required boolean, code_hashes bytea[])
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._spend_owner_proof(session_id);
BEGIN
  IF required = v_account.passkey_required THEN
    RETURN 'done';
  ELSIF NOT EXISTS (SELECT FROM latch.passkeys k WHERE k.account_id = v_account.id) THEN
    RETURN 'no_passkey';
  END IF;

  UPDATE latch.accounts a SET passkey_required = required, passkey_required_at = clock_timestamp()
  WHERE a.id = v_account.id;
  PERFORM latch._end_enrolments(v_account.id);
  PERFORM latch._settle_factors(v_account.id);
  PERFORM latch._tell_owner(v_account, CASE WHEN required THEN 'passkey_required' ELSE 'passkey_optional' END,
                            latch._take_back_of_session(session_id));

  -- Make sure that there are recovery codes, or losing the passkey would lose the account.
  IF required AND NOT EXISTS (SELECT FROM latch.recovery_codes r WHERE r.account_id = v_account.id) THEN
    PERFORM latch._store_recovery_codes(v_account.id, code_hashes, session_id);
    RETURN 'codes_stored';
  END IF;
  RETURN 'done';
END
$$;

COMMENT ON FUNCTION latch.require_passkey(uuid, boolean, bytea[]) IS
  'Call after prove_owner: sets whether the password must be followed by a passkey. Returns codes_stored if the '
  'account had no recovery codes and took these, no_passkey if it has none to require, or done.';
REVOKE ALL ON FUNCTION latch.require_passkey(uuid, boolean, bytea[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.require_passkey(uuid, boolean, bytea[]) TO latch_server;
