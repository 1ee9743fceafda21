CREATE OR REPLACE FUNCTION latch._claim_named_quota(rules latch.policies, quota_name text, host inet, device bigint)
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_quota record;
  v_rate latch.rate_check;
  v_claim latch.claim_result;
BEGIN
  v_rate.shown_limit := latch._address_limit(rules, host);
  IF v_rate.shown_limit IS NOT NULL THEN
    v_quota := latch._spend_quota(rules, v_rate.shown_limit,
                                  quota_name, latch._quota_network(host, device), device, NULL, is_named => true);
    v_rate.shown_used := v_quota.used;
    v_rate.shown_window := v_quota.opened_at;
    v_rate.retry_at := CASE WHEN NOT v_quota.spent THEN v_quota.opened_at + rules.rate_window END;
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
  'address_limit. The name must have a capital letter, which no folded login has.';
REVOKE ALL ON FUNCTION latch._claim_named_quota(latch.policies, text, inet, bigint) FROM PUBLIC;
