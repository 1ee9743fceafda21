CREATE OR REPLACE FUNCTION latch.activity(
  since timestamptz, until timestamptz DEFAULT now(), bucket interval DEFAULT '1 hour', policy text DEFAULT 'login')
RETURNS SETOF latch.activity_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET plan_cache_mode = force_custom_plan
SET work_mem = '64MB'
SET jit = off
AS $$
DECLARE
  v_policy text COLLATE "C" := (latch._policy_named(policy)).name;
  v_until timestamptz := latch._end_of_span(since, until);
  v_bucket interval := make_interval(secs => date_part('epoch', bucket));
  v_counted_to timestamptz := (SELECT p.counted_to FROM latch.summary_progress p);
BEGIN
  IF (v_bucket >= '1 second' AND v_until - since <= v_bucket * 100000) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the bucket is under a second, or makes over 100,000 rows', HINT = 'Pass a longer bucket.';
  END IF;

  RETURN QUERY
  WITH counts (at, succeeded, failed, refused) AS (
    SELECT greatest(m.at, since), m.succeeded, m.failed, m.refused FROM latch.activity_minutes m
    WHERE m.policy = v_policy AND m.at > since - interval '1 minute' AND m.at < v_until
    UNION ALL
    SELECT a.at, a.succeeded, a.failed, a.refused
    FROM latch._activity_between(greatest(v_counted_to, since - interval '1 microsecond'), v_until) a
    WHERE a.policy = v_policy AND a.at < v_until
    UNION ALL
    SELECT r.at, 0, 0, r.refused FROM latch._new_refusals() r
    WHERE r.policy = v_policy AND r.at >= since AND r.at < v_until
    UNION ALL
    SELECT empty, 0, 0, 0 FROM generate_series(since, v_until - interval '1 microsecond', v_bucket) empty
  )
  SELECT date_bin(v_bucket, c.at, since), sum(c.succeeded)::bigint, sum(c.failed)::bigint, sum(c.refused)::bigint
  FROM counts c GROUP BY 1 ORDER BY 1;
END
$$;

COMMENT ON FUNCTION latch.activity(timestamptz, timestamptz, interval, text) IS
  'Successes, failures and refusals, with a row for each bucket from since. refused includes a siege''s refusals, '
  'dated by the next prune, and leaves out those that write nothing: a ban''s, and those of a quota that was already '
  'spent. prune keeps the counts of each minute, with no login or address, for 400 days longer than keep_attempts, so '
  'claims do no work for them. What it has summarised is dated to the minute. An attempt stays in the log until it '
  'has been counted, 5 minutes after its claim.';
REVOKE ALL ON FUNCTION latch.activity(timestamptz, timestamptz, interval, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.activity(timestamptz, timestamptz, interval, text)
TO latch_monitor, latch_support, latch_admin;
