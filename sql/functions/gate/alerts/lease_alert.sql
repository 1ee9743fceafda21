CREATE OR REPLACE FUNCTION latch.lease_alert()
RETURNS SETOF latch.alert_post_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  PERFORM latch._check_may_post_alerts();
  RETURN QUERY
  WITH chosen AS MATERIALIZED (
    SELECT i.id FROM latch.incidents i
    WHERE (i.to_post = 'begin' OR i.to_post = 'end' AND i.ended_at IS NOT NULL) AND i.due_at <= clock_timestamp()
      -- If the same thing has happened twice, its first end must not arrive after its second beginning.
      AND NOT EXISTS (
        SELECT FROM latch.incidents earlier
        WHERE (earlier.policy, earlier.kind, earlier.login) IS NOT DISTINCT FROM (i.policy, i.kind, i.login)
          AND earlier.to_post IS NOT NULL AND earlier.ended_at < i.seen_at AND earlier.id <> i.id)
    ORDER BY i.kind = 'guessing', i.due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
  UPDATE latch.incidents i SET due_at = clock_timestamp() + interval '1 minute', tries = i.tries + 1
  FROM chosen WHERE i.id = chosen.id
  RETURNING i.id, i.to_post, i.kind, current_database()::text COLLATE "default", i.policy COLLATE "default",
            i.login COLLATE "default", i.since, i.ended_at, i.failures, i.logins, i.addresses, i.by_hand,
            EXISTS (SELECT FROM latch.policies p WHERE p.name = i.policy AND NOT p.enforced);
END
$$;

COMMENT ON FUNCTION latch.lease_alert() IS
  'The next event to post, if one is due, with sieges and wide attacks first. No other caller gets it for a minute. '
  'Commit, post it, and then call settle_alert.';
REVOKE ALL ON FUNCTION latch.lease_alert() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.lease_alert() TO latch_app, latch_server, latch_admin;
