CREATE OR REPLACE FUNCTION latch._account_of_pending(attempt uuid, step text, pending_token text)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts :=
    latch._account_of_factor(attempt, step, (SELECT p.account_id FROM latch.find_pending(pending_token) p));
BEGIN
  -- Read again under the lock: another request may have just spent the token.
  IF NOT EXISTS (SELECT FROM latch.find_pending(pending_token) p WHERE step = ANY (p.second_steps)) THEN
    RETURN NULL;
  END IF;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._account_of_pending(uuid, text, text) IS
  'Private. Locks and returns the account of a pending token, if it may take this step and the attempt is its own. '
  'Null otherwise.';
REVOKE ALL ON FUNCTION latch._account_of_pending(uuid, text, text) FROM PUBLIC;
