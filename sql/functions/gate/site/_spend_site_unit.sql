CREATE OR REPLACE FUNCTION latch._spend_site_unit(
  rules latch.policies, quota_key text, host inet, INOUT rate latch.rate_check)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
  v_first integer;
  v_share_spent boolean;
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('latch site'), hashtext(rules.name)); -- See _deal_site_quota.

  -- Take from any share that has room and that no other claim holds. Starting at a random one spreads the claims.
  FOREACH v_first IN ARRAY ARRAY[floor(random() * least(rules.site_limit, 256))::integer, 0] LOOP
    UPDATE latch.site_shares s
    SET used = CASE WHEN v_now - s.opened_at < rules.site_window THEN s.used ELSE 0 END + 1,
        opened_at = greatest(s.opened_at, date_bin(rules.site_window, v_now, s.opened_at))
    WHERE s.policy = rules.name AND s.share_no = (
      SELECT free.share_no FROM latch.site_shares free
      WHERE free.policy = rules.name AND free.share_no >= v_first
        AND CASE WHEN v_now - free.opened_at < rules.site_window THEN free.used ELSE 0 END < free.units
      LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING s.opened_at, s.used >= s.units INTO rate.site_window, v_share_spent;
    EXIT WHEN FOUND;
  END LOOP;

  IF rate.site_window IS NOT NULL AND host IS NOT NULL THEN
    INSERT INTO latch.site_addresses AS a (network, policy, opened_at, used)
    VALUES (latch._network_of(host), rules.name, rate.site_window, 1)
    ON CONFLICT ON CONSTRAINT site_addresses_pkey DO UPDATE
    SET used = CASE WHEN a.opened_at >= rate.site_window THEN a.used ELSE 0 END + 1,
        opened_at = greatest(a.opened_at, rate.site_window)
    WHERE a.opened_at < rate.site_window OR a.used < latch._site_part(rules.site_limit);
    IF NOT FOUND THEN
      PERFORM latch._refund_site_unit(rules, rate.site_window, NULL);
      rate.site_window := NULL;
    END IF;
  END IF;

  IF rate.site_window IS NOT NULL THEN
    IF v_share_spent THEN
      PERFORM latch._siege_if_spent(rules);
    END IF;
  ELSIF NOT EXISTS (SELECT FROM latch.site_shares s WHERE s.policy = rules.name) THEN
    rate.site_window := v_now; -- The quota has just been turned off.
  ELSE
    -- Other claims hold the last units. They may yet give them back, so this one may try again in a second.
    PERFORM latch._refund_quotas(rules.name, quota_key, host, 0, rate.address_window, rate.pair_window);
    DELETE FROM latch.quotas q
    WHERE q.login_key IN ('', quota_key)
      AND (q.network, q.policy, q.device_id) = (latch._network_of(host), rules.name, 0)
      AND q.opened_at IN (rate.address_window, rate.pair_window) AND q.used = 0;
    rate := NULL;
    rate.retry_at := v_now + interval '1 second';
  END IF;
END
$$;

COMMENT ON FUNCTION latch._spend_site_unit(latch.policies, text, inet, latch.rate_check) IS
  'Private. Takes one unit of the site quota and of the address''s part of it, and sets site_window to when its '
  'window opened. If there is none to take, the attempt gets its other quotas back, since a siege spends nothing. It '
  'never waits for a share.';
REVOKE ALL ON FUNCTION latch._spend_site_unit(latch.policies, text, inet, latch.rate_check) FROM PUBLIC;
