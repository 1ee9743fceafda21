CREATE OR REPLACE FUNCTION latch.request_challenge(challenge text, client_ip inet, device_tokens text[])
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named('login');
  v_claim latch.claim_result;
BEGIN
  -- A known device has a quota of its own, so a stranger behind the same NAT cannot take the passkey away.
  v_claim := latch._claim_named_quota(
    v_rules, 'passkey challenges', latch._plain_address(client_ip), latch._any_known_device(v_rules, device_tokens));
  IF v_claim.compare THEN
    INSERT INTO latch.challenges (token_hash) VALUES (latch._token_hash(challenge));
  END IF;
  RETURN NEXT v_claim;
END
$$;

COMMENT ON FUNCTION latch.request_challenge(text, inet, text[]) IS
  'Stores a challenge to sign in with a passkey, if compare is true. Each address or known device may ask as often as '
  'the address_limit of the login policy.';
REVOKE ALL ON FUNCTION latch.request_challenge(text, inet, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.request_challenge(text, inet, text[]) TO latch_server;
