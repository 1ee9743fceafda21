CREATE OR REPLACE FUNCTION latch._spend_quotas(
  rules latch.policies, quota_key text, spelling text, host inet, device bigint)
RETURNS latch.rate_check
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_quota record;
  v_rate latch.rate_check;
BEGIN
  -- A known device skips the address's quota, which a stranger at the same address could have spent.
  IF host IS NOT NULL AND rules.address_limit IS NOT NULL AND device = 0
     AND NOT host <<= ANY (rules.exempt_networks) THEN
    v_quota := latch._spend_quota(rules, rules.address_limit, '', host, 0, NULL);
    v_rate.address_window := v_quota.charged_window;
    v_rate.retry_at := v_quota.retry_at;
  END IF;

  -- If the address is refused, the second quota is only read, for the RateLimit headers.
  IF host IS NOT NULL AND rules.pair_limit IS NOT NULL THEN
    v_quota := latch._spend_quota(rules, rules.pair_limit, quota_key, host, device, spelling,
                                  only_read => v_rate.retry_at IS NOT NULL);
    v_rate.pair_window := v_quota.charged_window;
    v_rate.retry_at := greatest(v_rate.retry_at, v_quota.retry_at);
    v_rate.shown_limit := rules.pair_limit;
    v_rate.shown_used := v_quota.used;
    v_rate.shown_window := v_quota.opened_at;
  END IF;
  RETURN v_rate;
END
$$;

COMMENT ON FUNCTION latch._spend_quotas(latch.policies, text, text, inet, bigint) IS
  'Private. Charges an attempt to its address, and then to its login from that address or device. A null address has '
  'no quotas.';
REVOKE ALL ON FUNCTION latch._spend_quotas(latch.policies, text, text, inet, bigint) FROM PUBLIC;
