CREATE OR REPLACE FUNCTION latch._spend_site_unit(rules latch.policies)
RETURNS timestamptz
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
  v_over timestamptz := v_now - latch._in_seconds(rules.site_window);
  v_first integer := floor(random() * least(rules.site_limit, 256));
  v_opened_at timestamptz;
  v_share_spent boolean;
BEGIN
  -- Take from any share that has room and that no other claim holds. Starting at a random one spreads the claims.
  LOOP
    UPDATE latch.site_shares s
    SET used = CASE WHEN s.opened_at > v_over THEN s.used ELSE 0 END + 1,
        opened_at = greatest(s.opened_at, date_bin(rules.site_window, v_now, s.opened_at))
    WHERE s.policy = rules.name AND s.share_no = (
      SELECT free.share_no FROM latch.site_shares free
      WHERE free.policy = rules.name AND free.share_no >= v_first
        AND CASE WHEN free.opened_at > v_over THEN free.used ELSE 0 END < free.units
      LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING s.opened_at, s.used >= s.units INTO v_opened_at, v_share_spent;
    EXIT WHEN FOUND OR v_first = 0;
    v_first := 0;
  END LOOP;

  IF v_share_spent AND NOT latch._site_has_room(rules) THEN
    PERFORM latch._open_siege(rules.name, latch._site_refills_at(rules));
  END IF;
  RETURN v_opened_at;
END
$$;

COMMENT ON FUNCTION latch._spend_site_unit(latch.policies) IS
  'Private. Takes one unit of the site quota, and returns when its window opened. Null if there is none to take. It '
  'never waits for a share.';
REVOKE ALL ON FUNCTION latch._spend_site_unit(latch.policies) FROM PUBLIC;
