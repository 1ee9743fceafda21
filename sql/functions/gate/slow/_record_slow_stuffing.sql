CREATE OR REPLACE FUNCTION latch._record_slow_stuffing(rules latch.policies, moment timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_day CONSTANT interval := interval '24 hours';
  v_episode latch.attack_log;
  v_is_open boolean;
  v_too_many numeric;
  v_found record;
BEGIN
  -- Most days are far from any threshold, so spare them the search for the usual.
  PERFORM FROM latch.stranger_hours h WHERE h.policy = rules.name AND h.at > moment - v_day AND h.at <= moment
  HAVING sum(h.failed_logins) >= rules.stuffing_logins;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  v_too_many := 3 * latch._usual_failed_logins(rules.name, moment) + 2::numeric * rules.stuffing_logins;
  IF v_too_many IS NULL THEN
    RETURN;
  END IF;
  SELECT * INTO v_episode FROM latch.attack_log a
  WHERE (a.policy, a.kind) = (rules.name, 'slow_stuffing') ORDER BY a.last_at DESC LIMIT 1;
  v_is_open := v_episode.last_at > moment - v_day;

  WITH hours AS (
    -- No hour gives more than a sixth of a day's threshold, so a burst or a bad morning is not enough.
    SELECT h.at, h.last_at, least(h.failed_logins, v_too_many / 6) AS failed FROM latch.stranger_hours h
    WHERE h.policy = rules.name AND h.at > moment - 2 * v_day AND h.at <= moment
      AND (v_is_open OR h.at > v_episode.last_at) IS NOT FALSE
  ), running AS (
    -- The failures so far, less a steady two thirds of the threshold. That falls until the attack, and rises during it.
    SELECT h.*, sum(h.failed) OVER (ORDER BY h.at) - v_too_many * 2 / 3 * extract(epoch FROM h.at - moment) / 86400
                  AS excess
    FROM hours h
  )
  SELECT sum(r.failed) FILTER (WHERE r.at > moment - v_day) AS last_day,
         sum(r.failed) FILTER (WHERE r.at <= moment - v_day) AS day_before,
         (array_agg(r.at ORDER BY r.excess - r.failed))[1] AS first_at,
         (array_agg(r.last_at ORDER BY r.excess DESC) FILTER (WHERE r.at > moment - v_day))[1] AS last_at
  INTO v_found FROM running r;

  -- It takes less to go on than to begin, so that an attack near the threshold does not come and go.
  IF v_is_open AND v_found.last_day >= v_too_many * 2 / 3 THEN
    UPDATE latch.attack_log a SET last_at = greatest(a.last_at, v_found.last_at) WHERE a.id = v_episode.id
    RETURNING * INTO v_episode;
  ELSIF v_found.last_day >= v_too_many AND v_found.day_before >= v_too_many THEN
    INSERT INTO latch.attack_log (policy, kind, first_at, last_at, failures)
    VALUES (rules.name, 'slow_stuffing', least(v_found.first_at, v_found.last_at), v_found.last_at, 0)
    RETURNING * INTO v_episode;
    v_episode.suggested_limit := latch._site_limit_for(rules, moment);
  ELSE
    RETURN;
  END IF;
  UPDATE latch.attack_log a SET suggested_limit = v_episode.suggested_limit, failures = (
    SELECT coalesce(sum(h.failures), 0) FROM latch.stranger_hours h
    WHERE h.policy = rules.name AND h.at BETWEEN a.first_at AND a.last_at)
  WHERE a.id = v_episode.id;
END
$$;

COMMENT ON FUNCTION latch._record_slow_stuffing(latch.policies, timestamptz) IS
  'Private. Begins an episode of slow stuffing if, on each of the two days before a moment, strangers failed at three '
  'times the usual number of logins plus twice stuffing_logins. It goes on while a day has two thirds of that.';
REVOKE ALL ON FUNCTION latch._record_slow_stuffing(latch.policies, timestamptz) FROM PUBLIC;
