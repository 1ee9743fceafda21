CREATE OR REPLACE FUNCTION latch._create_account(new_email text, new_hash text, new_kind text)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts;
BEGIN
  IF NOT latch._reserve_email(latch._login_key(new_email), NULL) THEN
    RETURN NULL;
  END IF;

  INSERT INTO latch.accounts (email, email_key, password_hash, hash_kind, awaits_first_sign_in)
  VALUES (new_email, latch._login_key(new_email), new_hash, new_kind, true)
  ON CONFLICT ON CONSTRAINT one_account_an_email DO NOTHING
  RETURNING * INTO v_account;

  -- Drop failures counted before the account existed, so that it does not start out locked.
  PERFORM latch._drop_quotas('login', v_account.email_key, NULL);
  PERFORM latch._drop_budgets('login', v_account.email_key);
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._create_account(text, text, text) IS
  'Private. Makes an account, or returns null if any spelling of the email is taken.';
REVOKE ALL ON FUNCTION latch._create_account(text, text, text) FROM PUBLIC;
