CREATE OR REPLACE FUNCTION latch._usual_failed_logins(policy_name text, moment timestamptz)
RETURNS numeric
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_day CONSTANT interval := interval '24 hours';
  v_attacks tstzmultirange := latch._slow_attack_times(policy_name);
  v_first timestamptz := (SELECT min(h.at) FROM latch.stranger_hours h WHERE h.policy = policy_name);
  v_signed_in numeric := (SELECT coalesce(sum(h.signed_in), 0) FROM latch.stranger_hours h
                          WHERE h.policy = policy_name AND h.at > moment - v_day AND h.at <= moment);
BEGIN
  RETURN (
    WITH ordinary AS (
      -- The last two days are the ones being judged.
      SELECT began FROM generate_series(moment - 3 * v_day, v_first, -v_day) began
      WHERE NOT tstzrange(began, began + v_day) && v_attacks ORDER BY began DESC LIMIT 28
    ), usual AS (
      SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY d.failed_logins) AS failed_logins,
             percentile_disc(0.5) WITHIN GROUP (ORDER BY d.signed_in) AS signed_in
      FROM ordinary o, LATERAL (
        SELECT coalesce(sum(h.failed_logins), 0) AS failed_logins, coalesce(sum(h.signed_in), 0) AS signed_in
        FROM latch.stranger_hours h WHERE h.policy = policy_name AND h.at > o.began AND h.at <= o.began + v_day) d
      HAVING count(*) >= 4
    )
    -- More people make more mistakes. The 10 keeps a nearly idle site's ratio from swinging.
    SELECT greatest(u.failed_logins, 1) * greatest(1, (v_signed_in + 10) / (u.signed_in + 10)) FROM usual u);
END
$$;

COMMENT ON FUNCTION latch._usual_failed_logins(text, timestamptz) IS
  'Private. The failed logins to expect in the day before a moment: the median of the last 28 days that had no slow '
  'attack, raised if more people signed in. Null until there are 6 days of history.';
REVOKE ALL ON FUNCTION latch._usual_failed_logins(text, timestamptz) FROM PUBLIC;
