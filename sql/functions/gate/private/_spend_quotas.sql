CREATE OR REPLACE FUNCTION latch._spend_quotas(
  rules latch.policies, quota_key text, spelling text, host inet, device bigint)
RETURNS latch.rate_check
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_network cidr := latch._quota_network(host, device);
  v_quota record;
  v_rate latch.rate_check;
BEGIN
  -- A known device skips the address's quota, which a stranger at the same address could have spent.
  IF device = 0 AND latch._address_limit(rules, host) IS NOT NULL THEN
    v_quota := latch._spend_quota(rules.name, rules.rate_window, rules.address_limit, '', v_network, 0, NULL);
    IF v_quota.spent THEN
      v_rate.address_window := v_quota.opened_at;
    ELSE
      v_rate.retry_at := v_quota.opened_at + rules.rate_window;
    END IF;
  END IF;

  IF host IS NULL OR rules.pair_limit IS NULL THEN
    RETURN v_rate;
  ELSIF v_rate.retry_at IS NULL THEN
    v_quota := latch._spend_quota(
      rules.name, rules.rate_window, rules.pair_limit, quota_key, v_network, device, spelling);
  ELSE
    -- The address is refused, so this quota is not spent. It is read, for the RateLimit headers.
    SELECT false AS spent, q.used, q.opened_at INTO v_quota FROM latch.quotas q
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, v_network, rules.name, 0)
      AND q.opened_at > clock_timestamp() - rules.rate_window;
  END IF;

  v_rate.shown_limit := rules.pair_limit;
  v_rate.shown_used := v_quota.used;
  v_rate.shown_window := v_quota.opened_at;
  IF v_quota.spent THEN
    v_rate.pair_window := v_quota.opened_at;
  ELSIF v_quota.used >= rules.pair_limit THEN
    v_rate.retry_at := greatest(v_rate.retry_at, v_quota.opened_at + rules.rate_window);
  END IF;
  RETURN v_rate;
END
$$;

COMMENT ON FUNCTION latch._spend_quotas(latch.policies, text, text, inet, bigint) IS
  'Private. Charges an attempt to its address, and then to its login from that address or device. A null address has '
  'no quotas.';
REVOKE ALL ON FUNCTION latch._spend_quotas(latch.policies, text, text, inet, bigint) FROM PUBLIC;
