CREATE OR REPLACE FUNCTION latch._diagnose_account(account latch.accounts)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  IF account.id IS NULL THEN
    -- Where only the gate is used, nobody has an account.
    RETURN QUERY
    SELECT false, 'login', 'no_account', 'No Latch account has this email. An app with its own users may know it.',
           'Ask which email they signed up with.'
    WHERE EXISTS (SELECT FROM latch.accounts);
    RETURN;
  END IF;

  RETURN QUERY
  SELECT true, 'login', f.cause, f.explanation, f.fix
  FROM (VALUES
    (account.disabled_at IS NOT NULL, 'disabled',
     format('The account is disabled, since %s.', latch._in_utc(account.disabled_at)),
     'See why in latch.admin_log. An admin can undo it: latch account enable EMAIL'),
    (latch._awaits_reset(account), 'reset_forced',
     format('A reset was forced at %s, and no new password is chosen yet.', latch._in_utc(account.password_changed_at)),
     'Have them use the mailed link, or send another: latch account send-reset EMAIL'),
    (account.password_hash IS NULL AND NOT latch._awaits_reset(account), 'no_password', 'The account has no password.',
     'Send a link to choose one: latch account send-reset EMAIL')
  ) f (holds, cause, explanation, fix)
  WHERE f.holds;

  RETURN QUERY SELECT * FROM latch._diagnose_locks(account.id::text, true);
END
$$;

COMMENT ON FUNCTION latch._diagnose_account(latch.accounts) IS
  'Private. What keeps an account from signing in, with the locks under its id. The account may be null.';
REVOKE ALL ON FUNCTION latch._diagnose_account(latch.accounts) FROM PUBLIC;
