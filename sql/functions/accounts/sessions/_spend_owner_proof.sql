CREATE OR REPLACE FUNCTION latch._spend_owner_proof(session_id uuid)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts := latch._spend_proof(session_id);
BEGIN
  -- Allow one more minute, the life of a proof, so that a step that satisfied prove_owner also satisfies this.
  IF latch._owes_second_step(v_account, session_id, '1 minute') THEN
    RAISE invalid_authorization_specification USING
      MESSAGE = 'the session has not taken its second step recently', HINT = 'Call prove_owner first.';
  END IF;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch._spend_owner_proof(uuid) IS
  'Private. spend_proof, which also raises 28000 if the session owes a second step.';
REVOKE ALL ON FUNCTION latch._spend_owner_proof(uuid) FROM PUBLIC;
