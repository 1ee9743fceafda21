CREATE OR REPLACE FUNCTION latch._count_refusal(siege bigint)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_chosen integer := floor(random() * 32);
  v_step bigint;
BEGIN
  -- Adding a step once in that many times gives the right count on average. The step grows with the count, so a
  -- million refusals make about 12,000 writes.
  SELECT 1 + c.refused / 50 INTO v_step FROM latch.siege_counters c
  WHERE (c.siege_id, c.counter_no) = (siege, v_chosen);
  IF random() * v_step < 1 THEN
    -- If the chosen counter is held, any other will do. Wait for it only if all are held.
    UPDATE latch.siege_counters c SET refused = c.refused + v_step, last_at = clock_timestamp()
    WHERE c.siege_id = siege AND c.counter_no = coalesce((
      SELECT free.counter_no FROM latch.siege_counters free WHERE free.siege_id = siege
      ORDER BY (free.counter_no + 32 - v_chosen) % 32 LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED), v_chosen);
  END IF;
END
$$;

COMMENT ON FUNCTION latch._count_refusal(bigint) IS
  'Private. Counts one refusal of a siege: exactly for about the first 1,600, and then by sampling, to within a few '
  'percent.';
REVOKE ALL ON FUNCTION latch._count_refusal(bigint) FROM PUBLIC;
