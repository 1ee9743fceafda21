CREATE OR REPLACE FUNCTION latch.confirmations(
  since timestamptz, until timestamptz DEFAULT now(), policy text DEFAULT 'login')
RETURNS SETOF latch.confirmation_result
LANGUAGE plpgsql STABLE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET plan_cache_mode = force_custom_plan
SET jit = off
AS $$
DECLARE
  v_policy text COLLATE "C" := (latch._policy_named(policy)).name;
  v_until timestamptz := latch._end_of_span(since, until);
BEGIN
  RETURN QUERY
  SELECT coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation IN ('asked', 'entered')), 0),
         coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation = 'entered'), 0),
         coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation = 'known_device'), 0),
         coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation = 'familiar_address'), 0),
         coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation = 'second_step'), 0),
         coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation = 'waived'), 0),
         coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation = 'cannot_mail'), 0),
         coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation = 'would_ask'), 0),
         coalesce(sum(1 + a.repeats) FILTER (WHERE a.confirmation = 'only_cleared'), 0)
  FROM latch.attempts a WHERE a.at >= since AND a.at < v_until AND a.policy = v_policy AND a.cleared;
END
$$;

COMMENT ON FUNCTION latch.confirmations(timestamptz, timestamptz, text) IS
  'One row that counts the right passwords in the attempt log: those asked for a mailed code, those of them that '
  'entered it, and those that skipped it, by the reasons of latch.attempts.confirmation.';
REVOKE ALL ON FUNCTION latch.confirmations(timestamptz, timestamptz, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.confirmations(timestamptz, timestamptz, text)
TO latch_monitor, latch_support, latch_admin;
