CREATE OR REPLACE FUNCTION latch._note_owner_is_back(account latch.accounts)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- A factor outlives a password, so whoever signed in before the newest one was added may still have a way in.
  PERFORM latch._note_recovery('login', account.email, greatest(
    '-infinity', CASE WHEN account.passkey_required THEN account.passkey_required_at END,
    (SELECT max(k.created_at) FROM latch.passkeys k WHERE k.account_id = account.id),
    (SELECT max(f.created_at) FROM latch.factors f WHERE f.account_id = account.id),
    (SELECT max(r.created_at) FROM latch.recovery_codes r WHERE r.account_id = account.id)));
END
$$;

COMMENT ON FUNCTION latch._note_owner_is_back(latch.accounts) IS
  'Private. Tells the gate which sign-ins a new password, set by a mailed link, has left with nothing.';
REVOKE ALL ON FUNCTION latch._note_owner_is_back(latch.accounts) FROM PUBLIC;
