CREATE OR REPLACE FUNCTION latch._account_awaiting_code(pending_token text)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts;
BEGIN
  SELECT * INTO v_account FROM latch.accounts a
  WHERE a.id = (SELECT p.account_id FROM latch.find_pending(pending_token) p) FOR NO KEY UPDATE;
  -- Read again under the lock: another request may have just spent the token.
  IF NOT EXISTS (SELECT FROM latch.find_pending(pending_token) p WHERE 'mail' = ANY (p.second_steps)) THEN
    RETURN NULL;
  END IF;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._account_awaiting_code(text) IS
  'Private. Locks and returns the account of a pending token that a mailed code can complete. Null otherwise.';
REVOKE ALL ON FUNCTION latch._account_awaiting_code(text) FROM PUBLIC;
