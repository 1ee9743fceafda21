CREATE OR REPLACE FUNCTION latch._diagnose_account(account latch.accounts)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  IF account.id IS NULL THEN
    -- Where only the gate is used, nobody has an account.
    RETURN QUERY
    SELECT false, 'login', 'no_account', 'No Latch account has this email. An app with its own users may know it.',
           'Ask which email they signed up with.', '', '', NULL::timestamptz
    WHERE EXISTS (SELECT FROM latch.accounts);
    RETURN;
  END IF;

  RETURN QUERY
  SELECT true, 'login', f.cause, f.explanation, f.fix, f.action, '', NULL::timestamptz
  FROM (VALUES
    (account.disabled_at IS NOT NULL, 'disabled',
     format('The account is disabled, since %s.', latch._in_utc(account.disabled_at)),
     'See why in the admin log. An admin can enable it.', 'enable_account'),
    (latch._awaits_reset(account), 'reset_forced',
     format('A reset was forced at %s, and no new password is chosen yet.', latch._in_utc(account.password_changed_at)),
     'Have them use the mailed link, or send another.', 'send_reset_link'),
    (account.password_hash IS NULL AND NOT latch._awaits_reset(account), 'no_password', 'The account has no password.',
     'Send a link to choose one.', 'send_reset_link')
  ) f (holds, cause, explanation, fix, action)
  WHERE f.holds;

  RETURN QUERY SELECT * FROM latch._diagnose_locks(account.id::text);

  -- Wrong codes that a right one followed from the same address were the owner's typos.
  RETURN QUERY
  WITH steps AS (
    SELECT t.at, t.compared,
           max(t.at) FILTER (WHERE t.cleared_at IS NOT NULL) OVER (PARTITION BY t.client_ip) AS last_success
    FROM latch._latest_attempts(account.id::text) t WHERE t.policy IN ('pin', 'recovery', 'totp')
  )
  SELECT false, 'login', 'password_known',
         format('Someone got past the password and then failed the second step %s times, the last at %s.',
                count(*), latch._in_utc(max(s.at))),
         'Unless that was the owner, the password is known to someone else. Force a reset before you unlock.',
         'force_reset', '', NULL::timestamptz
  FROM steps s
  WHERE s.compared AND s.at > greatest(s.last_success, account.password_changed_at, now() - interval '7 days')
  HAVING count(*) >= 3;
END
$$;

COMMENT ON FUNCTION latch._diagnose_account(latch.accounts) IS
  'Private. What keeps an account from signing in, with the locks under its id. The account may be null.';
REVOKE ALL ON FUNCTION latch._diagnose_account(latch.accounts) FROM PUBLIC;
