CREATE OR REPLACE FUNCTION latch.accept_password(attempt uuid)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts;
BEGIN
  -- The account is locked before any row of the gate, here as everywhere.
  SELECT a.* INTO v_account
  FROM latch.attempt_log t JOIN latch.accounts a ON a.email_key = t.login_key AND a.email = t.login
  WHERE t.id = attempt AND t.policy = 'login' AND t.secret_read AND a.disabled_at IS NULL
  FOR NO KEY UPDATE OF a;

  IF FOUND AND latch.clear_login_attempt(attempt) THEN
    RETURN v_account;
  END IF;
  RETURN NULL;
END
$$;

COMMENT ON FUNCTION latch.accept_password(uuid) IS
  'Private. Locks the account whose password was right and clears the attempt. Null if either cannot be done.';
REVOKE ALL ON FUNCTION latch.accept_password(uuid) FROM PUBLIC;
