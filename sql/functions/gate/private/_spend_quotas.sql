CREATE OR REPLACE FUNCTION latch._spend_quotas(
  rules latch.policies, quota_key text, spelling text, host inet, device bigint)
RETURNS latch.rate_check
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_network cidr := latch._quota_network(host, device);
  v_now timestamptz := clock_timestamp();
  v_quota record;
  v_rate latch.rate_check;
BEGIN
  -- An attack brings either new addresses and logins, or an address that is already refused. Both cases are handled
  -- here in few statements. _spend_quota handles every other.

  -- A known device skips the address's quota, which a stranger at the same address could have spent.
  IF device = 0 AND latch._address_limit(rules, host) IS NOT NULL THEN
    SELECT q.used, q.opened_at INTO v_quota FROM latch.quotas q
    WHERE (q.login_key, q.network, q.policy, q.device_id) = ('', v_network, rules.name, 0);
    IF NOT FOUND THEN
      INSERT INTO latch.quotas (login_key, network, policy, device_id, used, opened_at)
      VALUES ('', v_network, rules.name, 0, 1, v_now) ON CONFLICT DO NOTHING;
      v_rate.address_window := CASE WHEN FOUND THEN v_now END;
    ELSIF v_quota.used >= rules.address_limit AND v_quota.opened_at + rules.rate_window > v_now THEN
      v_rate.retry_at := v_quota.opened_at + rules.rate_window;
    END IF;

    IF coalesce(v_rate.address_window, v_rate.retry_at) IS NULL THEN
      v_quota := latch._spend_quota(rules, rules.address_limit, '', v_network, 0, NULL);
      v_rate.address_window := CASE WHEN v_quota.spent THEN v_quota.opened_at END;
      v_rate.retry_at := CASE WHEN NOT v_quota.spent THEN v_quota.opened_at + rules.rate_window END;
    END IF;
  END IF;

  IF host IS NULL OR rules.pair_limit IS NULL THEN
    RETURN v_rate;
  END IF;
  v_rate.shown_limit := rules.pair_limit;

  IF v_rate.retry_at IS NOT NULL THEN
    -- The address is refused, so this quota is not spent. It is read, for the RateLimit headers.
    SELECT q.used, q.opened_at INTO v_rate.shown_used, v_rate.shown_window FROM latch.quotas q
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, v_network, rules.name, 0)
      AND q.opened_at > v_now - rules.rate_window;
  ELSE
    INSERT INTO latch.quotas (login_key, network, policy, device_id, used, opened_at, spelling)
    VALUES (quota_key, v_network, rules.name, device, 1, v_now, spelling) ON CONFLICT DO NOTHING;
    IF FOUND THEN
      v_rate.pair_window := v_now;
      v_rate.shown_window := v_now;
      v_rate.shown_used := 1;
      RETURN v_rate;
    END IF;
    v_quota := latch._spend_quota(rules, rules.pair_limit, quota_key, v_network, device, spelling);
    v_rate.pair_window := CASE WHEN v_quota.spent THEN v_quota.opened_at END;
    v_rate.shown_window := v_quota.opened_at;
    v_rate.shown_used := v_quota.used;
  END IF;

  IF v_rate.pair_window IS NULL AND v_rate.shown_used >= rules.pair_limit THEN
    v_rate.retry_at := greatest(v_rate.retry_at, v_rate.shown_window + rules.rate_window);
  END IF;
  RETURN v_rate;
END
$$;

COMMENT ON FUNCTION latch._spend_quotas(latch.policies, text, text, inet, bigint) IS
  'Private. Charges an attempt to its address, and then to its login from that address or device. A null address has '
  'no quotas.';
REVOKE ALL ON FUNCTION latch._spend_quotas(latch.policies, text, text, inet, bigint) FROM PUBLIC;
