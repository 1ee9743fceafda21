CREATE OR REPLACE FUNCTION latch.spend_owner_proof(session_id uuid)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_account latch.accounts := latch.spend_proof(session_id);
BEGIN
  -- The grace is the life of the proof: a step that was recent enough for prove_owner still is.
  IF latch.owes_second_step(v_account, session_id, '1 minute') THEN
    RAISE invalid_authorization_specification USING
      MESSAGE = 'the session has not taken its second step recently', HINT = 'Call prove_owner first.';
  END IF;
  RETURN v_account;
END
$$;

COMMENT ON FUNCTION latch.spend_owner_proof(uuid) IS
  'Private. spend_proof, which also raises 28000 if the session owes a second step.';
REVOKE ALL ON FUNCTION latch.spend_owner_proof(uuid) FROM PUBLIC;
