CREATE OR REPLACE FUNCTION latch._deal_site_quota(rules latch.policies, kept_window interval)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_shares integer := greatest(1, least(rules.site_limit, 256));
  v_now timestamptz;
  v_opened_at timestamptz;
  v_used bigint;
BEGIN
  -- Whoever takes or gives back a unit shares this lock. So their units are in the sum, and they wait for the new
  -- shares instead of finding none free.
  PERFORM pg_advisory_xact_lock(hashtext('latch site'), hashtext(rules.name));
  v_now := clock_timestamp();
  WITH gone AS (DELETE FROM latch.site_shares s WHERE s.policy = rules.name RETURNING s.opened_at, s.used)
  SELECT date_bin(kept_window, v_now, max(g.opened_at)),
         greatest(0, sum(g.used) FILTER (WHERE v_now - g.opened_at < kept_window))
  INTO v_opened_at, v_used FROM gone g;

  IF v_opened_at IS NULL THEN
    DELETE FROM latch.site_addresses a WHERE a.policy = rules.name;
  END IF;

  -- Each total is divided as evenly as whole numbers allow.
  INSERT INTO latch.site_shares (policy, share_no, opened_at, units, used)
  SELECT rules.name, n, coalesce(v_opened_at, v_now),
         (rules.site_limit::bigint + v_shares - 1 - n) / v_shares, (v_used + v_shares - 1 - n) / v_shares
  FROM generate_series(0, v_shares - 1) n
  WHERE rules.site_limit IS NOT NULL;

  -- End any siege by the quota, and begin it again if the new one is spent too.
  UPDATE latch.siege_log SET ends_at = clock_timestamp() WHERE id = ANY (ARRAY(
    SELECT s.id FROM latch.siege_log s WHERE s.policy = rules.name AND s.refills_at > v_now AND s.ends_at > v_now
    FOR NO KEY UPDATE SKIP LOCKED));
  PERFORM latch._siege_if_spent(rules) WHERE rules.site_limit IS NOT NULL;
END
$$;

COMMENT ON FUNCTION latch._deal_site_quota(latch.policies, interval) IS
  'Private. Deals site_limit out over new shares. The present window, of the given length, goes on with what it has '
  'used. Null refills the quota.';
REVOKE ALL ON FUNCTION latch._deal_site_quota(latch.policies, interval) FROM PUBLIC;
