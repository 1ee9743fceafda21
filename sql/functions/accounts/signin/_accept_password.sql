CREATE OR REPLACE FUNCTION latch._accept_password(claimed uuid)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts := latch._account_of_password(claimed);
BEGIN
  IF v_account.id IS NULL THEN
    RETURN NULL;
  END IF;
  IF NOT latch.clear_login_attempt(claimed) THEN
    RETURN NULL;
  END IF;

  -- If this attempt started a pause, clearing it has ended the pause, so the lock notice must not be sent.
  DELETE FROM latch.mail m WHERE m.account_id = v_account.id AND m.attempt = claimed AND m.tries = 0;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._accept_password(uuid) IS
  'Private. Locks the account whose password was right and clears the attempt. Null if either cannot be done.';
REVOKE ALL ON FUNCTION latch._accept_password(uuid) FROM PUBLIC;
