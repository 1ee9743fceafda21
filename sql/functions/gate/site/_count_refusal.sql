CREATE OR REPLACE FUNCTION latch._count_refusal(siege bigint, ban cidr)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_chosen integer := floor(random() * 32);
  v_step bigint := 1 + coalesce(
    (SELECT c.refused FROM latch.siege_counters c WHERE (c.siege_id, c.counter_no) = (siege, v_chosen)),
    (SELECT c.refused FROM latch.ban_counters c WHERE (c.network, c.counter_no) = (ban, v_chosen)), 0) / 50;
BEGIN
  IF random() * v_step < 1 THEN
    -- If the chosen counter is held, any other will do. It may have no row yet, so an advisory lock stands for it.
    v_chosen := coalesce((SELECT n % 32 FROM generate_series(v_chosen, v_chosen + 31) n
                          WHERE pg_try_advisory_xact_lock(hashtext('latch refusals'), n % 32) LIMIT 1), v_chosen);
    UPDATE latch.siege_counters c SET refused = c.refused + v_step, last_at = clock_timestamp()
    WHERE (c.siege_id, c.counter_no) = (siege, v_chosen);
    INSERT INTO latch.ban_counters AS c (network, counter_no, refused)
    SELECT b.network, v_chosen, v_step FROM latch.bans b WHERE b.network = ban FOR KEY SHARE SKIP LOCKED
    ON CONFLICT (network, counter_no) DO UPDATE SET refused = c.refused + v_step;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._count_refusal(bigint, cidr) IS
  'Private. Counts one refusal of a siege or of a ban: exactly for about the first 1,600, and then by sampling, to '
  'within a few percent. Adding a step once in that many times gives the right count on average. The step grows with '
  'the count, so a million refusals make about 12,000 writes. It waits only if all 32 counters are held, and skips a '
  'ban that is being lifted.';
REVOKE ALL ON FUNCTION latch._count_refusal(bigint, cidr) FROM PUBLIC;
