CREATE OR REPLACE FUNCTION latch._times_under_attack(rules latch.policies, since timestamptz, until timestamptz)
RETURNS tstzmultirange
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  -- A run's first and last sign-ins can lie just outside its failures.
  v_margin CONSTANT interval := interval '1 minute';
BEGIN
  RETURN (
    SELECT range_agg(tstzrange(s.first_at - v_margin, s.last_at + v_margin)) FROM (
      SELECT a.first_at, a.last_at FROM latch.attack_log a WHERE (a.policy, a.kind) = (rules.name, 'stuffing')
      UNION ALL
      SELECT lower(slow), upper(slow) FROM unnest(latch._slow_attack_times(rules.name)) slow
      UNION ALL
      SELECT s.started_at, s.ends_at FROM latch.sieges s WHERE s.policy = rules.name
      UNION ALL
      -- An attack that prune has not seen yet.
      SELECT a.first_at, a.last_at FROM latch.alerts a
      WHERE (a.policy, a.kind) = (rules.name, 'stuffing') AND until > now() - rules.alert_window
    ) s WHERE s.last_at + v_margin >= since AND s.first_at - v_margin <= until);
END
$$;

COMMENT ON FUNCTION latch._times_under_attack(latch.policies, timestamptz, timestamptz) IS
  'Private. The times in a span at which a policy was under stuffing, fast or slow, or under siege.';
REVOKE ALL ON FUNCTION latch._times_under_attack(latch.policies, timestamptz, timestamptz) FROM PUBLIC;
