CREATE OR REPLACE FUNCTION latch._count_strangers(after timestamptz, up_to timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
SET work_mem = '64MB'
AS $$
BEGIN
  WITH tried AS (
    SELECT t.policy, t.login_key, t.at, t.client_ip, t.cleared_at IS NOT NULL AS succeeded, half.day AS half_day,
           row_number() OVER (PARTITION BY t.login_key, t.policy, half.day, t.cleared_at IS NULL ORDER BY t.at) AS place
    FROM latch.attempt_log t, LATERAL (SELECT date_bin('12 hours', t.at, 'epoch') AS day) half
    WHERE t.at > after AND t.at <= up_to AND t.login_key <> '' AND t.confirmation IS DISTINCT FROM 'asked'
      AND (t.cleared_at IS NOT NULL OR t.device_id = 0)
  ), judged AS MATERIALIZED (
    SELECT t.policy, t.at, t.succeeded, CASE
      -- A login counts once in half a day, so that neither a retrying app nor a guesser's own account weighs much.
      WHEN t.place > 1 OR EXISTS (
          SELECT FROM latch.attempt_log e
          WHERE e.login_key = t.login_key AND e.at >= t.half_day AND e.at < t.at AND e.policy = t.policy
            AND (e.cleared_at IS NOT NULL) = t.succeeded AND e.confirmation IS DISTINCT FROM 'asked'
            AND (t.succeeded OR e.device_id = 0) OFFSET 0) THEN false
      WHEN t.succeeded THEN true
      -- A typo is followed by the right password, and a stale client is at the login's own address.
      ELSE NOT EXISTS (
          SELECT FROM latch.attempt_log e
          WHERE e.login_key = t.login_key AND e.at BETWEEN t.at AND t.at + latch._attempt_lifetime()
            AND e.policy = t.policy AND e.cleared_at IS NOT NULL OFFSET 0)
        AND NOT EXISTS (
          SELECT FROM latch._own_addresses own
          WHERE (own.login_key, own.policy, own.network) = (t.login_key, t.policy, latch._network_of(t.client_ip))
            AND own.at < t.at OFFSET 0) END AS counts
    FROM tried t
  ), hours AS (
    SELECT j.policy, rounded.at, max(j.at) AS last_at, count(*) FILTER (WHERE NOT j.succeeded) AS failures,
           count(*) FILTER (WHERE j.counts AND NOT j.succeeded) AS failed_logins,
           count(*) FILTER (WHERE j.counts AND j.succeeded) AS signed_in,
           (SELECT h.id FROM latch.stranger_hours h WHERE h.policy = j.policy AND h.at = rounded.at LIMIT 1) AS stored
    FROM judged j, LATERAL (SELECT date_bin('1 hour', j.at, 'epoch') AS at) rounded
    WHERE j.policy IN (SELECT p.name FROM latch.policies p) GROUP BY j.policy, rounded.at
  ), added AS (
    UPDATE latch.stranger_hours h
    SET last_at = n.last_at, failures = h.failures + n.failures, failed_logins = h.failed_logins + n.failed_logins,
        signed_in = h.signed_in + n.signed_in
    FROM hours n WHERE h.id = n.stored
  )
  INSERT INTO latch.stranger_hours (policy, at, last_at, failures, failed_logins, signed_in)
  SELECT n.policy, n.at, n.last_at, n.failures, n.failed_logins, n.signed_in FROM hours n WHERE n.stored IS NULL;
END
$$;

COMMENT ON FUNCTION latch._count_strangers(timestamptz, timestamptz) IS
  'Private. Adds the attempts of a span of time to stranger_hours. The caller holds stranger_progress.';
REVOKE ALL ON FUNCTION latch._count_strangers(timestamptz, timestamptz) FROM PUBLIC;
