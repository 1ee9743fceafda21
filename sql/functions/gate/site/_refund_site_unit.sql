CREATE OR REPLACE FUNCTION latch._refund_site_unit(rules latch.policies, charged_window timestamptz, host inet)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
BEGIN
  IF v_now - charged_window >= rules.site_window THEN
    RETURN;
  END IF;

  PERFORM pg_advisory_xact_lock_shared(hashtext('latch site'), hashtext(rules.name)); -- See _deal_site_quota.

  -- Only the sum over the shares matters, so any that no other transaction holds will do, even if it then goes
  -- below zero. Wait for the first only if all are held.
  UPDATE latch.site_shares s
  SET used = CASE WHEN s.opened_at = charged_window THEN s.used ELSE 0 END - 1, opened_at = charged_window
  WHERE s.policy = rules.name AND s.opened_at <= charged_window AND s.share_no = coalesce((
    SELECT free.share_no FROM latch.site_shares free
    WHERE free.policy = rules.name AND free.opened_at <= charged_window
    ORDER BY free.opened_at DESC, free.used - free.units DESC LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED), 0);

  IF FOUND THEN -- There is room again, so any siege is over.
    UPDATE latch.siege_log SET ends_at = v_now WHERE id = (
      SELECT s.id FROM latch.siege_log s WHERE s.policy = rules.name AND s.refills_at > v_now AND s.ends_at > v_now
      LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED);
  END IF;

  UPDATE latch.site_addresses a SET used = a.used - 1
  WHERE (a.network, a.policy, a.opened_at) = (latch._network_of(host), rules.name, charged_window) AND a.used > 0;
END
$$;

COMMENT ON FUNCTION latch._refund_site_unit(latch.policies, timestamptz, inet) IS
  'Private. Gives one unit back to the window of the site quota that opened at this time, unless it has refilled '
  'since.';
REVOKE ALL ON FUNCTION latch._refund_site_unit(latch.policies, timestamptz, inet) FROM PUBLIC;
