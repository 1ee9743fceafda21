CREATE OR REPLACE FUNCTION latch._siege_if_spent(rules latch.policies)
RETURNS latch.siege_log
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  -- The window is in seconds here, so that it does not depend on the time zone.
  v_over timestamptz := clock_timestamp() - make_interval(secs => date_part('epoch', rules.site_window));
  v_refills_at timestamptz;
  v_siege latch.siege_log;
BEGIN
  PERFORM FROM latch.site_shares s
  WHERE s.policy = rules.name AND CASE WHEN s.opened_at > v_over THEN s.used ELSE 0 END < s.units LIMIT 1;
  IF FOUND THEN
    RETURN NULL;
  END IF;
  -- Windows follow one another without a gap, so the start of any one tells where the present one ends.
  SELECT date_bin(rules.site_window, clock_timestamp(), s.opened_at)
           + make_interval(secs => date_part('epoch', rules.site_window))
  INTO v_refills_at FROM latch.site_shares s WHERE (s.policy, s.share_no) = (rules.name, 0);

  SELECT * INTO v_siege FROM latch.siege_log s WHERE (s.policy, s.refills_at) = (rules.name, v_refills_at);
  -- Of the claims that find the quota spent at the same moment, one records it and the rest go on without a record.
  IF v_siege.ends_at IS DISTINCT FROM v_refills_at
     AND pg_try_advisory_xact_lock(hashtext('latch siege'), hashtext(rules.name)) THEN
    -- If a success had ended this window's siege by giving a unit back, the same siege goes on.
    UPDATE latch.siege_log s SET ends_at = v_refills_at WHERE (s.policy, s.refills_at) = (rules.name, v_refills_at)
    RETURNING * INTO v_siege;
    IF NOT FOUND THEN
      INSERT INTO latch.siege_log (policy, started_at, ends_at, refills_at)
      VALUES (rules.name, least(clock_timestamp(), v_refills_at), v_refills_at, v_refills_at) RETURNING * INTO v_siege;
      INSERT INTO latch.siege_counters (siege_id, counter_no) SELECT v_siege.id, generate_series(0, 31);
    END IF;
  END IF;
  v_siege.ends_at := v_refills_at;
  RETURN v_siege;
END
$$;

COMMENT ON FUNCTION latch._siege_if_spent(latch.policies) IS
  'Private. The siege that a spent site quota makes, which it records if that is not yet done. Null if the quota has '
  'a unit left. The record decides nothing: the shares do.';
REVOKE ALL ON FUNCTION latch._siege_if_spent(latch.policies) FROM PUBLIC;
