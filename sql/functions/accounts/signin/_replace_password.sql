CREATE OR REPLACE FUNCTION latch._replace_password(
  account latch.accounts, new_hash text, new_kind text, kept_session uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  UPDATE latch.accounts a SET password_hash = new_hash, hash_kind = new_kind, password_changed_at = clock_timestamp()
  WHERE a.id = account.id;
  PERFORM latch._revoke_access(account, kept_session);
  PERFORM latch._note_recovery('login', account.email, NULL);

  -- The last lock is over and its link has ended, so the owner must hear of the next, even on the same day.
  UPDATE latch.mail m SET quiet_until = NULL
  WHERE m.account_id = account.id AND m.kind = 'lock_notice' AND m.quiet_until IS NOT NULL;
  PERFORM latch._tell_owner(account, 'password_changed');
END
$$;

COMMENT ON FUNCTION latch._replace_password(latch.accounts, text, text, uuid) IS
  'Private. Stores a new password for a locked account, ends what the old one earned, and tells the owner.';
REVOKE ALL ON FUNCTION latch._replace_password(latch.accounts, text, text, uuid) FROM PUBLIC;
