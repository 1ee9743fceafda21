CREATE OR REPLACE FUNCTION latch._siege_if_spent(rules latch.policies, OUT siege bigint, OUT until timestamptz)
LANGUAGE plpgsql VOLATILE
SET lock_timeout = '100ms'
AS $$
DECLARE
  -- In seconds, so that adding it does not depend on the time zone.
  v_length interval := make_interval(secs => date_part('epoch', rules.site_window));
  v_over timestamptz := clock_timestamp() - v_length;
  v_ends_at timestamptz;
BEGIN
  PERFORM FROM latch.site_shares s
  WHERE s.policy = rules.name AND CASE WHEN s.opened_at > v_over THEN s.used ELSE 0 END < s.units LIMIT 1;
  IF FOUND THEN
    RETURN;
  END IF;
  -- Windows follow one another without a gap, so the start of any one tells where the present one lies.
  until := v_length + date_bin(v_length, clock_timestamp(), coalesce(
    (SELECT s.opened_at FROM latch.site_shares s WHERE (s.policy, s.share_no) = (rules.name, 0)), 'epoch'));

  SELECT s.id, s.ends_at INTO siege, v_ends_at FROM latch.siege_log s
  WHERE (s.policy, s.refills_at) = (rules.name, until);
  IF v_ends_at = until THEN
    RETURN;
  END IF;
  BEGIN
    -- Claims that find the quota spent at the same moment take turns, so that only one records it. If a success had
    -- ended this window's siege by giving a unit back, the same siege goes on.
    PERFORM pg_advisory_xact_lock(hashtext('latch siege'), hashtext(rules.name));
    UPDATE latch.siege_log s SET ends_at = until WHERE (s.policy, s.refills_at) = (rules.name, until)
    RETURNING s.id INTO siege;
    IF NOT FOUND THEN
      INSERT INTO latch.siege_log (policy, started_at, ends_at, refills_at)
      VALUES (rules.name, least(clock_timestamp(), until), until, until) RETURNING id INTO siege;
      INSERT INTO latch.siege_counters (siege_id, counter_no) SELECT siege, generate_series(0, 31);
    END IF;
  EXCEPTION WHEN lock_not_available THEN
    siege := NULL; -- Another claim is recording it, and its transaction is still open. Go on without a record.
  END;
END
$$;

COMMENT ON FUNCTION latch._siege_if_spent(latch.policies) IS
  'Private. If the site quota has no unit left: when it refills, and the id of that siege, which it records if that '
  'is not yet done. Nulls if there is room. The record decides nothing: the shares do.';
REVOKE ALL ON FUNCTION latch._siege_if_spent(latch.policies) FROM PUBLIC;
