CREATE OR REPLACE FUNCTION latch.try_passkey(
  challenge text, credential_id bytea, counter bigint, is_backed_up boolean, user_verified boolean, pending_token text,
  client_ip inet, user_agent text, presented_session text, device_tokens text[])
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named('login');
  v_account latch.accounts;
  v_after_password boolean;
BEGIN
  SELECT a.* INTO v_account FROM latch.passkeys k JOIN latch.accounts a ON a.id = k.account_id
  WHERE k.id = credential_id
  FOR NO KEY UPDATE OF a;
  DELETE FROM latch.challenges c WHERE c.token_hash = latch._token_hash(challenge) AND c.session_id IS NULL AND c.taken;
  IF NOT FOUND
     OR NOT EXISTS (SELECT FROM latch.passkeys k WHERE k.id = credential_id AND k.account_id = v_account.id) THEN
    RETURN;
  ELSIF v_account.disabled_at IS NOT NULL THEN
    RETURN NEXT latch._refused_sign_in(v_account.id, v_account.email, 'disabled');
    RETURN;
  END IF;

  -- Synced passkeys always count 0. Any other must go up, or there are two copies of its key.
  UPDATE latch.passkeys k SET sign_count = counter, backed_up = is_backed_up
  WHERE k.id = credential_id AND (counter > k.sign_count OR counter = 0 AND k.sign_count = 0);
  IF NOT FOUND THEN
    RETURN NEXT latch._refused_sign_in(v_account.id, v_account.email, 'counter_went_back');
    RETURN;
  END IF;

  v_after_password := EXISTS (SELECT FROM latch.find_pending(pending_token) p WHERE p.account_id = v_account.id);
  IF v_after_password THEN
    DELETE FROM latch.pending_sign_ins p WHERE p.token_hash = latch._token_hash(pending_token);
  ELSIF EXISTS (SELECT FROM latch.find_pending(pending_token)) THEN
    -- The token is another account's, and a second step must not change who is signing in.
    RETURN NEXT latch._refused_sign_in(v_account.id, v_account.email, 'other_account');
    RETURN;
  -- A key signs in alone only if it verified its user on an earlier use too: whoever finds a key can give it a PIN.
  ELSIF user_verified AND (SELECT k.verifies_user FROM latch.passkeys k WHERE k.id = credential_id) THEN
    PERFORM latch._drop_failures(v_rules, v_account.email,
      latch._known_device(v_rules, v_account.email, latch._pick_device(v_account.email, device_tokens)));
  ELSE
    RETURN NEXT latch._refused_sign_in(v_account.id, v_account.email, 'user_unverified');
    RETURN;
  END IF;

  UPDATE latch.passkeys k SET last_used_at = clock_timestamp(), verifies_user = k.verifies_user OR user_verified
  WHERE k.id = credential_id;
  RETURN NEXT latch._open_session(
    v_account, CASE WHEN v_after_password THEN '{pwd,passkey,mfa}' ELSE '{passkey,mfa}' END::text[],
    client_ip, user_agent, presented_session, device_tokens,
    (SELECT k.take_back_id FROM latch.passkeys k WHERE k.id = credential_id));
END
$$;

COMMENT ON FUNCTION latch.try_passkey(text, bytea, bigint, boolean, boolean, text, inet, text, text, text[]) IS
  'Call when an assertion has verified against a taken challenge. A verified user is signed in; an unverified one '
  'needs a pending token. The outcome is signed_in, counter_went_back, disabled, other_account or user_unverified. '
  'No row if the challenge or the passkey is gone.';
REVOKE ALL ON FUNCTION latch.try_passkey(text, bytea, bigint, boolean, boolean, text, inet, text, text, text[])
FROM PUBLIC;
GRANT EXECUTE ON FUNCTION
  latch.try_passkey(text, bytea, bigint, boolean, boolean, text, inet, text, text, text[]) TO latch_server;
