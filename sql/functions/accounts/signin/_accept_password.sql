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

  PERFORM latch._withdraw_lock_notice(v_account.id, claimed);
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._accept_password(uuid) IS
  'Private. Locks the account whose password was right and clears the attempt. Null if either cannot be done.';
REVOKE ALL ON FUNCTION latch._accept_password(uuid) FROM PUBLIC;
