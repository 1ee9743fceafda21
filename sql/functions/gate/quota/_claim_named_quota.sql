CREATE OR REPLACE FUNCTION latch._claim_named_quota(rules latch.policies, quota_name text, host inet, device bigint)
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_rate latch.rate_check;
  v_claim latch.claim_result;
BEGIN
  IF NOT host <<= ANY (rules.exempt_networks) THEN
    v_rate := latch._spend_quota(rules, rules.address_limit, quota_name, host, device, NULL);
  END IF;

  v_claim.outcome := CASE WHEN v_rate.retry_at IS NULL THEN 'compare' ELSE 'rate_limited' END;
  v_claim.compare := v_claim.outcome = 'compare' OR NOT rules.enforced;
  v_claim := latch._describe_claim(v_claim, rules, device, v_rate);
  v_claim.message := ''; -- The policy's text is about wrong passwords.
  RETURN v_claim;
END
$$;

COMMENT ON FUNCTION latch._claim_named_quota(latch.policies, text, inet, bigint) IS
  'Private. Counts a request that is no guess against a further quota of its address or known device, as large as '
  'address_limit. Any name will do: whoever types it as a login only spends their own address''s quota.';
REVOKE ALL ON FUNCTION latch._claim_named_quota(latch.policies, text, inet, bigint) FROM PUBLIC;
