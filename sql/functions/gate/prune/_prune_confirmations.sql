CREATE OR REPLACE FUNCTION latch._prune_confirmations(horizon timestamptz, batch integer)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_removed bigint;
BEGIN
  WITH codes AS (
    DELETE FROM latch.codes WHERE ctid = ANY (ARRAY(
      SELECT c.ctid FROM latch.codes c WHERE c.created_at <= horizon - interval '24 hours'
      ORDER BY c.created_at LIMIT batch FOR UPDATE SKIP LOCKED))
    RETURNING 1
  ), requests AS (
    DELETE FROM latch.used_requests WHERE ctid = ANY (ARRAY(
      SELECT u.ctid FROM latch.used_requests u WHERE u.asked_at <= horizon - interval '24 hours'
      ORDER BY u.asked_at LIMIT batch FOR UPDATE SKIP LOCKED))
    RETURNING 1
  ), waivers AS (
    DELETE FROM latch.waivers WHERE ctid = ANY (ARRAY(
      SELECT w.ctid FROM latch.waivers w WHERE w.expires_at <= horizon
      ORDER BY w.expires_at LIMIT batch FOR UPDATE SKIP LOCKED))
    RETURNING 1
  ), addresses AS (
    DELETE FROM latch.familiar_addresses WHERE ctid = ANY (ARRAY(
      SELECT expired.ctid FROM latch.policies p, LATERAL (
        SELECT f.ctid FROM latch.familiar_addresses f
        WHERE f.policy = p.name AND f.seen_at <= horizon - coalesce(p.familiar_for, '0')
        ORDER BY f.seen_at LIMIT batch FOR UPDATE SKIP LOCKED) expired
      LIMIT batch))
    RETURNING 1
  )
  SELECT (SELECT count(*) FROM codes) + (SELECT count(*) FROM waivers) + (SELECT count(*) FROM addresses)
    + (SELECT count(*) FROM requests)
  INTO v_removed;
  RETURN v_removed;
END
$$;

COMMENT ON FUNCTION latch._prune_confirmations(timestamptz, integer) IS
  'Private. Removes a batch each of the codes, used requests, waivers and familiar addresses that had expired at '
  'the horizon.';
REVOKE ALL ON FUNCTION latch._prune_confirmations(timestamptz, integer) FROM PUBLIC;
