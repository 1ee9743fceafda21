CREATE OR REPLACE FUNCTION latch._undo_since(account latch.accounts, since timestamptz, restored_email text)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts := account;
BEGIN
  IF restored_email <> account.email THEN
    v_account := latch._change_email(account, restored_email, keeps_devices => false);
    IF v_account.id IS NULL THEN
      RETURN NULL;
    END IF;
  END IF;
  UPDATE latch.former_emails f SET undone = true WHERE f.account_id = account.id AND f.left_at >= since;
  -- Later links may be in an intruder's mailbox, and would undo this.
  DELETE FROM latch.take_backs t WHERE t.account_id = account.id AND t.signed_in_at >= since;

  DELETE FROM latch.passkeys k WHERE k.account_id = account.id AND k.created_at >= since;
  DELETE FROM latch.factors f WHERE f.account_id = account.id AND f.created_at >= since;
  DELETE FROM latch.recovery_codes r WHERE r.account_id = account.id AND r.created_at >= since;
  UPDATE latch.accounts a SET passkey_required = false WHERE a.id = account.id AND a.passkey_required_at >= since;
  PERFORM latch._settle_factors(account.id);

  -- A factor that stays keeps its lock, or undoing would be a way to get more guesses at it.
  PERFORM latch._reset_login(account.id::text, p.name) FROM latch.policies p
  WHERE p.name IN ('pin', 'recovery', 'totp') AND p.name NOT IN (SELECT latch._factors_held(account.id))
  ORDER BY p.name;
  RETURN (SELECT a FROM latch.accounts a WHERE a.id = account.id);
END
$$;

COMMENT ON FUNCTION latch._undo_since(latch.accounts, timestamptz, text) IS
  'Private. Gives a locked account this email, and removes the factors and take-backs that it has gained since then. '
  'The caller must then replace or void the password. Null, with nothing changed, if another account has the email.';
REVOKE ALL ON FUNCTION latch._undo_since(latch.accounts, timestamptz, text) FROM PUBLIC;
