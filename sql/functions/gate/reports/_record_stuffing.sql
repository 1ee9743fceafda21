CREATE OR REPLACE FUNCTION latch._record_stuffing(rules latch.policies, moment timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_since timestamptz := moment - rules.alert_window;
  v_episode latch.attack_log;
  v_found record;
BEGIN
  IF rules.stuffing_logins IS NULL THEN
    RETURN;
  END IF;
  SELECT * INTO v_episode FROM latch.attack_log a
  WHERE (a.policy, a.kind) = (rules.name, 'stuffing') AND a.last_at > v_since ORDER BY a.last_at DESC LIMIT 1;

  WITH tried AS (
    SELECT t.at, t.login_key, max(t.at) OVER login AS last_at,
           bool_or(t.cleared_at IS NOT NULL) OVER login AS succeeded, row_number() OVER login = 1 AS is_first
    FROM latch.attempt_log t WHERE t.at > v_since AND t.at <= moment AND t.policy = rules.name AND t.login_key <> ''
      AND t.confirmation IS DISTINCT FROM 'asked' -- It has neither failed nor succeeded.
      AND t.login_key NOT IN (SELECT a.login_key FROM latch.attack_log a
                              WHERE (a.policy, a.kind) = (rules.name, 'stale_client') AND a.last_at > v_since
                                AND a.login_key IS NOT NULL)
    WINDOW login AS (PARTITION BY t.login_key)
  ), rates AS (
    SELECT min(t.at) AS first_at, max(t.at) AS last_at,
           sum(count(*)) OVER (ORDER BY second RANGE BETWEEN CURRENT ROW AND '1 minute' FOLLOWING) AS minute_after,
           sum(count(*)) OVER (ORDER BY second RANGE BETWEEN '1 minute' PRECEDING AND CURRENT ROW) AS minute_before
    FROM tried t, LATERAL (SELECT date_trunc('second', t.at) AS second) rounded WHERE NOT t.succeeded GROUP BY second
  ), span AS (
    -- Ordinary typos fall before and after the attack. It is the part that runs at a fifth of its peak rate or more.
    SELECT min(r.first_at) FILTER (WHERE 5 * r.minute_after >= peak.rate) AS first_at,
           max(r.last_at) FILTER (WHERE 5 * r.minute_before >= peak.rate) AS last_at
    FROM rates r, (SELECT max(minute_after) AS rate FROM rates) peak
  ), totals AS (
    SELECT s.first_at, s.last_at,
           count(*) FILTER (WHERE t.is_first) AS logins,
           count(*) FILTER (WHERE t.is_first AND NOT t.succeeded) AS failed_logins,
           count(*) FILTER (WHERE NOT t.succeeded AND t.at <= s.last_at
                              AND coalesce(t.at > v_episode.last_at, t.at >= s.first_at)) AS new_failures
    FROM span s, tried t GROUP BY s.first_at, s.last_at
  )
  -- Stale clients that fail too seldom to have an episode are costly to find. So look only if the thresholds are met
  -- with them, and only among 200 logins, since an attack brings too many to judge.
  SELECT n.*, (SELECT count(*) FROM (SELECT * FROM tried t WHERE t.is_first AND NOT t.succeeded LIMIT 200) f
               WHERE EXISTS (SELECT FROM latch._stale_failures s
                             WHERE (s.login_key, s.policy, s.at) = (f.login_key, rules.name, f.last_at) OFFSET 0)
              ) AS stale
  INTO v_found FROM totals n
  WHERE n.new_failures > 0 AND n.failed_logins >= greatest(rules.stuffing_logins, rules.stuffing_share * n.logins);

  IF NOT FOUND OR v_found.failed_logins - v_found.stale
                  < greatest(rules.stuffing_logins, rules.stuffing_share * (v_found.logins - v_found.stale)) THEN
    RETURN;
  ELSIF v_episode.id IS NULL THEN
    INSERT INTO latch.attack_log (policy, kind, first_at, last_at, failures)
    VALUES (rules.name, 'stuffing', v_found.first_at, v_found.last_at, v_found.new_failures);
  ELSE
    UPDATE latch.attack_log a SET last_at = v_found.last_at, failures = a.failures + v_found.new_failures
    WHERE a.id = v_episode.id;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._record_stuffing(latch.policies, timestamptz) IS
  'Private. Begins or extends an episode of stuffing, if the policy''s thresholds were met in the alert window before '
  'a moment.';
REVOKE ALL ON FUNCTION latch._record_stuffing(latch.policies, timestamptz) FROM PUBLIC;
