CREATE OR REPLACE FUNCTION latch._account_named(email text)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._key_for_operator(email);
  v_account latch.accounts;
BEGIN
  SELECT * INTO v_account FROM latch.accounts a WHERE a.email_key = v_key FOR NO KEY UPDATE;
  IF NOT FOUND THEN
    RAISE no_data_found USING MESSAGE = 'no account has that email', HINT = 'Pass an email from latch.list_accounts.';
  END IF;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._account_named(text) IS
  'Private. Locks and returns the account with any spelling of this email or a former one, or raises P0002.';
REVOKE ALL ON FUNCTION latch._account_named(text) FROM PUBLIC;
