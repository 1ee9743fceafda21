CREATE OR REPLACE FUNCTION latch.settle_alert(incident uuid, event text, delivered boolean)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  PERFORM latch._check_may_post_alerts();
  IF delivered THEN
    UPDATE latch.incidents i SET to_post = CASE event WHEN 'begin' THEN 'end' END, tries = 0, due_at = clock_timestamp()
    WHERE (i.id, i.to_post) = (incident, event);
  ELSE
    UPDATE latch.incidents i SET due_at = clock_timestamp() + interval '1 second' * least(2 ^ least(i.tries, 9), 300)
    WHERE (i.id, i.to_post) = (incident, event);
  END IF;
END
$$;

COMMENT ON FUNCTION latch.settle_alert(uuid, text, boolean) IS
  'Records how the post of a leased event went. One that failed is due again after 2 seconds, doubling up to 5 '
  'minutes, until prune drops it a day after its incident was last seen.';
REVOKE ALL ON FUNCTION latch.settle_alert(uuid, text, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.settle_alert(uuid, text, boolean) TO latch_app, latch_server, latch_admin;
