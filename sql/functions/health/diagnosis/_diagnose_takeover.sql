CREATE OR REPLACE FUNCTION latch._diagnose_takeover(account latch.accounts, named_as text)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_by_former boolean := account.email_key <> latch._account_key(latch._login_key(named_as))
    AND account.id::text <> latch._login_key(named_as);
BEGIN
  RETURN QUERY
  SELECT v_by_former, 'login', CASE WHEN v_by_former THEN 'former_email' ELSE 'email_changed' END,
         format('The account''s email was %s until %s. It now signs in as %s.',
                f.email, latch._in_utc(f.left_at), account.email),
         CASE WHEN f.undone THEN '' ELSE 'If its owner did not change it, force a reset that undoes it.' END,
         CASE WHEN f.undone THEN '' ELSE 'force_reset' END, '', CASE WHEN NOT f.undone THEN f.began_at END
  FROM latch.former_emails f WHERE f.account_id = account.id AND f.left_at > now() - interval '30 days'
  ORDER BY f.undone, f.left_at LIMIT 5;

  -- A passkey is no guess, so its sign-ins are not among the attempts.
  RETURN QUERY
  SELECT false, 'login', 'passkey_used',
         format('A passkey signed in at %s. It was added at %s, from %s.', latch._in_utc(k.last_used_at),
                latch._in_utc(k.created_at), coalesce(host(k.client_ip), 'an unknown address')),
         'If it is not the owner''s, force a reset that removes it.', 'force_reset', '', k.created_at
  FROM latch.passkeys k WHERE k.account_id = account.id AND k.last_used_at > now() - interval '7 days';
END
$$;

COMMENT ON FUNCTION latch._diagnose_takeover(latch.accounts, text) IS
  'Private. What an intruder may have done: an account''s changes of email, and the passkeys that signed in this '
  'week. The account may be null.';
REVOKE ALL ON FUNCTION latch._diagnose_takeover(latch.accounts, text) FROM PUBLIC;
