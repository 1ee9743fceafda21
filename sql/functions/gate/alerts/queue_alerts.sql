CREATE OR REPLACE FUNCTION latch.queue_alerts()
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET jit = off
AS $$
DECLARE
  v_settling CONSTANT interval := interval '10 minutes';
  v_now timestamptz;
  v_sign record;
BEGIN
  PERFORM latch._check_may_post_alerts();
  IF NOT pg_try_advisory_xact_lock(hashtext('latch incidents'), 0) THEN
    RETURN; -- Another server is looking.
  END IF;
  v_now := clock_timestamp();

  FOR v_sign IN SELECT * FROM latch._incidents_now(v_now) LOOP
    UPDATE latch.incidents i
    SET seen_at = v_now, failures = greatest(i.failures, v_sign.failures), logins = greatest(i.logins, v_sign.logins),
        addresses = greatest(i.addresses, v_sign.addresses)
    WHERE (i.policy, i.kind, i.login) IS NOT DISTINCT FROM (v_sign.policy, v_sign.kind, v_sign.login)
      AND i.ended_at IS NULL;
    CONTINUE WHEN FOUND;
    INSERT INTO latch.incidents
      (policy, kind, login, login_key, since, seen_at, due_at, failures, logins, addresses, by_hand, came_back)
    VALUES (v_sign.policy, v_sign.kind, v_sign.login, latch._login_key(coalesce(v_sign.login, '')), v_sign.since,
            v_now, v_now, v_sign.failures, v_sign.logins, v_sign.addresses, v_sign.by_hand, EXISTS (
              SELECT FROM latch.incidents i
              WHERE (i.policy, i.kind, i.login) IS NOT DISTINCT FROM (v_sign.policy, v_sign.kind, v_sign.login)
                AND i.ended_at > v_now - v_settling));
  END LOOP;

  -- A siege's refusals are not logged, so an attack fades from sight behind one. It is over only if it stays away
  -- for a minute after the siege.
  UPDATE latch.incidents i SET seen_at = v_now
  WHERE i.ended_at IS NULL AND i.kind <> 'siege' AND EXISTS (
    SELECT FROM latch.incidents s
    WHERE (s.policy, s.kind) = (i.policy, 'siege') AND s.seen_at > v_now - interval '1 minute');

  -- What has come back once must stay away for longer, or an attack that hovers at a threshold would post each time.
  UPDATE latch.incidents i SET ended_at = v_now
  WHERE i.ended_at IS NULL AND i.seen_at < v_now - CASE WHEN i.came_back AND NOT i.by_hand THEN v_settling ELSE '0' END;
END
$$;

COMMENT ON FUNCTION latch.queue_alerts() IS
  'Compares under_attack and sieges with what it saw last, and queues an event for each that has begun or ended. '
  'Any number of servers may call it. A caller with latch_app needs latch_monitor too.';
REVOKE ALL ON FUNCTION latch.queue_alerts() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.queue_alerts() TO latch_app, latch_server, latch_admin;
