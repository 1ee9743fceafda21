CREATE OR REPLACE FUNCTION latch._turn_away(rules latch.policies, client_ip inet)
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
AS $$
DECLARE
  v_site latch.site_check;
  v_rate latch.rate_check;
  v_claim latch.claim_result;
BEGIN
  IF rules.enforced THEN
    v_site := latch._check_site(rules, NULL, latch._plain_address(client_ip), NULL);
  END IF;
  IF v_site.refusal IS NULL THEN
    RETURN NULL;
  END IF;
  v_claim.outcome := v_site.refusal;
  v_claim.compare := false;
  v_rate.retry_at := v_site.retry_at;
  RETURN latch._describe_claim(v_claim, rules, 0, v_rate);
END
$$;

COMMENT ON FUNCTION latch._turn_away(latch.policies, inet) IS
  'Private. The claim of a stranger whom a ban or a siege refuses, or null if neither does. It is for a caller who '
  'would have to look the login up before claiming.';
REVOKE ALL ON FUNCTION latch._turn_away(latch.policies, inet) FROM PUBLIC;
