CREATE OR REPLACE FUNCTION latch._disown_since(account latch.accounts, since timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM latch._disown_sign_ins('login', account.email, since);
  PERFORM latch._disown_sign_ins('login', f.email, since) FROM latch.former_emails f
  WHERE f.account_id = account.id AND f.left_at >= since
    AND NOT EXISTS (SELECT FROM latch.accounts a WHERE a.email_key = f.email_key);
END
$$;

COMMENT ON FUNCTION latch._disown_since(latch.accounts, timestamptz) IS
  'Private. _disown_sign_ins for each email that an account has had since then, unless another account has it now.';
REVOKE ALL ON FUNCTION latch._disown_since(latch.accounts, timestamptz) FROM PUBLIC;
