CREATE OR REPLACE FUNCTION latch.cancel_email_change(session_id uuid)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account uuid := latch._account_of_session(session_id);
BEGIN
  PERFORM FROM latch.accounts a WHERE a.id = v_account AND a.pending_email IS NOT NULL FOR NO KEY UPDATE;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  PERFORM latch._end_email_change(v_account);
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.cancel_email_change(uuid) IS
  'Ends the pending change of email of a live session''s account. False if it has none. It leaves the account as it '
  'is, so it takes no proof.';
REVOKE ALL ON FUNCTION latch.cancel_email_change(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.cancel_email_change(uuid) TO latch_server;
