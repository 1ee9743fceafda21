CREATE OR REPLACE FUNCTION latch._failures_so_far(
  budget latch.budgets, rules latch.policies, without_spelling text DEFAULT NULL,
  OUT failures integer, OUT streak integer, OUT spellings latch.spelling_failures[], OUT last_at timestamptz,
  OUT as_of timestamptz)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_entry latch.spelling_failures;
  v_window_over boolean;
  v_forgotten boolean;
BEGIN
  -- The clock is read here, because a time read before the wait for the budget's lock would be stale.
  as_of := clock_timestamp();
  failures := 0;
  streak := 0;
  spellings := '{}';

  -- A window is over once its last pause has been sat out, or at once if that pause is 0.
  v_window_over := rules.restarts AND budget.failures >= cardinality(rules.delays)
    AND coalesce(budget.locked_until <= as_of, latch._pause_after(rules.delays, budget.failures) IS NULL);

  FOREACH v_entry IN ARRAY coalesce(budget.spellings, '{}') LOOP
    v_forgotten := v_entry.last_at <= as_of - rules.forget_after;
    -- Under max_failures a streak is never forgotten, so its entry stays.
    CONTINUE WHEN v_forgotten AND rules.max_failures IS NULL OR v_entry.spelling = without_spelling;
    IF v_forgotten OR v_window_over THEN
      v_entry.failures := 0;
    END IF;
    failures := failures + v_entry.failures;
    streak := streak + v_entry.streak;
    spellings := spellings || v_entry;
    last_at := greatest(last_at, v_entry.last_at);
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._failures_so_far(latch.budgets, latch.policies, text) IS
  'Private. A budget''s counts at this moment, without the failures that are forgotten or belong to a window that is '
  'over. Every total in latch.budgets comes from here.';
REVOKE ALL ON FUNCTION latch._failures_so_far(latch.budgets, latch.policies, text) FROM PUBLIC;
