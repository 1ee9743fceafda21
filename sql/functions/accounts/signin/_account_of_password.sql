CREATE OR REPLACE FUNCTION latch._account_of_password(attempt uuid)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts;
BEGIN
  -- Lock the account before any row of the gate. Every function keeps that order, to avoid deadlocks.
  SELECT a.* INTO v_account
  FROM latch._find_attempt(attempt) t JOIN latch.accounts a ON a.email_key = t.login_key AND a.email = t.login
  WHERE t.policy = 'login' AND t.secret_read AND latch._is_open(t) AND a.disabled_at IS NULL
  FOR NO KEY UPDATE OF a;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._account_of_password(uuid) IS
  'Private. Locks and returns the enabled account whose password hash this attempt has read, or null.';
REVOKE ALL ON FUNCTION latch._account_of_password(uuid) FROM PUBLIC;
