CREATE OR REPLACE FUNCTION latch._prune_site(horizon timestamptz, batch integer)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_passes bigint;
  v_bans bigint;
  v_addresses bigint;
  v_incidents bigint;
BEGIN
  DELETE FROM latch.passes WHERE token_hash = ANY (ARRAY(
    SELECT p.token_hash FROM latch.passes p WHERE p.expires_at <= horizon LIMIT batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_passes = ROW_COUNT;
  DELETE FROM latch.bans WHERE network = ANY (ARRAY(
    SELECT b.network FROM latch.bans b WHERE b.until <= horizon LIMIT batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_bans = ROW_COUNT;
  DELETE FROM latch.incidents WHERE id = ANY (ARRAY(
    SELECT i.id FROM latch.incidents i WHERE i.seen_at <= horizon - interval '24 hours'
    LIMIT batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_incidents = ROW_COUNT;

  DELETE FROM latch.site_addresses WHERE ctid = ANY (ARRAY(
    SELECT expired.ctid FROM latch.policies p, LATERAL (
      SELECT a.ctid FROM latch.site_addresses a
      WHERE a.policy = p.name AND a.opened_at <= horizon - make_interval(secs => date_part('epoch', p.site_window))
      ORDER BY a.opened_at LIMIT batch FOR UPDATE SKIP LOCKED) expired
    LIMIT batch));
  GET DIAGNOSTICS v_addresses = ROW_COUNT;

  WITH folded AS (
    DELETE FROM latch.siege_counters WHERE (siege_id, counter_no) IN (
      SELECT c.siege_id, c.counter_no FROM latch.siege_counters c JOIN latch.siege_log s ON s.id = c.siege_id
      WHERE coalesce(s.refills_at, s.ends_at) <= horizon
        AND s.id NOT IN (SELECT n.siege_id FROM latch._new_refusals() n)
      LIMIT batch FOR UPDATE OF c, s SKIP LOCKED)
    RETURNING siege_id, refused)
  UPDATE latch.siege_log s SET refused = s.refused + total.refused
  FROM (SELECT f.siege_id, sum(f.refused) AS refused FROM folded f GROUP BY f.siege_id) total
  WHERE s.id = total.siege_id;
  RETURN v_passes + v_bans + v_incidents + v_addresses;
EXCEPTION WHEN lock_not_available THEN
  RETURN 0; -- Give way to a claim, and leave these for next time.
END
$$;

COMMENT ON FUNCTION latch._prune_site(timestamptz, integer) IS
  'Private. Removes a batch of expired passes, bans, incidents and addresses'' parts of the site quota, and returns '
  'how many. It also folds the counters of sieges that are over into their records.';
REVOKE ALL ON FUNCTION latch._prune_site(timestamptz, integer) FROM PUBLIC;
