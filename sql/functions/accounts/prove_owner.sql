CREATE OR REPLACE FUNCTION latch.prove_owner(session_id uuid, attempt uuid, breach_checked boolean)
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts;
  v_result latch.sign_in_result;
BEGIN
  IF NOT latch.prove_password(session_id, attempt) THEN
    RETURN;
  END IF;
  SELECT a.* INTO v_account FROM latch.sessions s JOIN latch.accounts a ON a.id = s.account_id WHERE s.id = session_id;

  v_result.account_id := v_account.id;
  v_result.email := v_account.email;
  IF latch.owes_second_step(v_account, session_id, '0') THEN
    v_result := latch.await_second_step(v_account);
  ELSIF breach_checked OR latch.second_steps(v_account) <> '{}' THEN
    v_result.session_id := session_id;
  END IF;

  IF v_result.session_id IS NULL THEN
    UPDATE latch.sessions s SET proved_at = NULL WHERE s.id = session_id;
  END IF;
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.prove_owner(uuid, uuid, boolean) IS
  'prove_password for a change of factors or sessions. The row has a pending token if the second step must be taken again, the session if the change may go ahead, and neither if it needs the breach check. No row means the attempt has failed.';
REVOKE ALL ON FUNCTION latch.prove_owner(uuid, uuid, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prove_owner(uuid, uuid, boolean) TO latch_server;
