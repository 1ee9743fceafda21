CREATE OR REPLACE FUNCTION latch._claim_with_pass(policy_name text, login text, client_ip inet, skips_address boolean)
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_pass text := latch.issue_pass(login, policy_name);
  v_claim latch.claim_result;
BEGIN
  SELECT * INTO v_claim
  FROM latch.claim_login_attempt(login, CASE WHEN NOT skips_address THEN client_ip END, v_pass, policy_name);
  -- A ban or an exempt network leaves the pass unspent.
  DELETE FROM latch.passes p WHERE p.token_hash = latch._token_hash(v_pass);
  IF skips_address THEN
    UPDATE latch.attempt_log t SET client_ip = latch._plain_address(_claim_with_pass.client_ip)
    WHERE t.id = v_claim.attempt;
  END IF;
  RETURN v_claim;
END
$$;

COMMENT ON FUNCTION latch._claim_with_pass(text, text, inet, boolean) IS
  'Private. A claim that no siege refuses, for someone who has already shown who they are. With skips_address it meets '
  'no ban or quota of its address either, though the address is logged.';
REVOKE ALL ON FUNCTION latch._claim_with_pass(text, text, inet, boolean) FROM PUBLIC;
