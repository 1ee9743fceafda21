CREATE OR REPLACE FUNCTION latch._account_of_factor(attempt uuid, policy_name text, account uuid)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts;
BEGIN
  SELECT * INTO v_account FROM latch.accounts a WHERE a.id = account AND a.disabled_at IS NULL FOR NO KEY UPDATE;
  -- Lock the attempt, so that it cannot be withdrawn after the caller has spent a code and before it clears.
  IF NOT latch._hold_attempt(attempt, policy_name, v_account.id::text) THEN
    RETURN NULL;
  END IF;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._account_of_factor(uuid, text, uuid) IS
  'Private. Locks and returns an enabled account, if this open attempt was claimed for it under this policy. Null '
  'otherwise.';
REVOKE ALL ON FUNCTION latch._account_of_factor(uuid, text, uuid) FROM PUBLIC;
