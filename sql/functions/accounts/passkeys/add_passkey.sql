CREATE OR REPLACE FUNCTION latch.add_passkey(
  session_id uuid, challenge text, credential_id bytea, public_key bytea, sign_count bigint,
  backup_eligible boolean, backed_up boolean, verifies_user boolean, transports text[], name text)
RETURNS SETOF latch.passkeys
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts;
BEGIN
  SELECT a.* INTO v_account
  FROM latch.accounts a WHERE a.id = latch._account_of_session(add_passkey.session_id)
  FOR NO KEY UPDATE OF a;
  DELETE FROM latch.challenges c
  WHERE c.token_hash = latch._token_hash(challenge) AND c.session_id = add_passkey.session_id AND c.taken
    AND v_account.id IS NOT NULL;
  IF NOT FOUND OR NOT latch.has_room_for_passkey(v_account.id) THEN
    RETURN;
  END IF;

  RETURN QUERY
  INSERT INTO latch.passkeys (id, account_id, public_key, sign_count, backup_eligible, backed_up, verifies_user,
                              transports, name, client_ip, user_agent, take_back_id)
  SELECT credential_id, v_account.id, add_passkey.public_key, add_passkey.sign_count, add_passkey.backup_eligible,
         add_passkey.backed_up, add_passkey.verifies_user, add_passkey.transports,
         latch._passkey_name(add_passkey.name), latch._plain_address(s.client_ip), s.user_agent, s.take_back_id
  FROM latch.sessions s WHERE s.id = add_passkey.session_id
  ON CONFLICT DO NOTHING
  RETURNING *;
  IF FOUND THEN
    PERFORM latch._tell_owner(v_account, 'passkey_added', latch._take_back_of_session(session_id));
  END IF;
END
$$;

COMMENT ON FUNCTION latch.add_passkey(uuid, text, bytea, bytea, bigint, boolean, boolean, boolean, text[], text) IS
  'Call when a registration has verified against a taken challenge. No row if the challenge is gone, the passkey is '
  'known, or the account has 20.';
REVOKE ALL ON FUNCTION latch.add_passkey(uuid, text, bytea, bytea, bigint, boolean, boolean, boolean, text[], text)
FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.add_passkey(uuid, text, bytea, bytea, bigint, boolean, boolean, boolean, text[], text)
TO latch_server;
