CREATE OR REPLACE FUNCTION latch._slow_attack_times(policy_name text)
RETURNS tstzmultirange
LANGUAGE sql STABLE
RETURN (
  SELECT coalesce(range_agg(tstzrange(a.first_at - interval '3 hours', a.last_at + interval '24 hours')), '{}')
  FROM latch.attack_log a WHERE (a.policy, a.kind) = (policy_name, 'slow_stuffing'));

COMMENT ON FUNCTION latch._slow_attack_times(text) IS
  'Private. The times of slow stuffing, with a margin: its start is blurred, and its end is known only a day later.';
REVOKE ALL ON FUNCTION latch._slow_attack_times(text) FROM PUBLIC;
