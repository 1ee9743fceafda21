CREATE OR REPLACE FUNCTION latch._claim_for_owner(policy_name text, login text, client_ip inet, skips_address boolean)
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_claim latch.claim_result;
BEGIN
  -- _check_site reads this setting. Any role could set it, but one that may claim may issue itself passes anyway.
  PERFORM set_config('latch.claiming_for_owner', 'on', true);
  SELECT * INTO v_claim
  FROM latch.claim_login_attempt(login, CASE WHEN NOT skips_address THEN client_ip END, NULL, policy_name);
  PERFORM set_config('latch.claiming_for_owner', 'off', true);
  IF skips_address THEN
    UPDATE latch.attempt_log t SET client_ip = latch._plain_address(_claim_for_owner.client_ip)
    WHERE t.id = v_claim.attempt;
  END IF;
  RETURN v_claim;
END
$$;

COMMENT ON FUNCTION latch._claim_for_owner(text, text, inet, boolean) IS
  'Private. A claim that no siege refuses, for someone who has already shown who they are. With skips_address it '
  'meets no ban or quota of its address either, though the address is logged.';
REVOKE ALL ON FUNCTION latch._claim_for_owner(text, text, inet, boolean) FROM PUBLIC;
