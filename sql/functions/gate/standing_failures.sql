CREATE OR REPLACE FUNCTION latch.standing_failures(budget latch.budgets, rules latch.policies, moment timestamptz)
RETURNS latch.spelling_failures[]
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  -- The window is over once its last pause has been sat out, or at once if that pause is 0.
  v_restarted boolean := rules.restarts AND budget.failures >= cardinality(rules.delays)
    AND coalesce(budget.locked_until <= moment, latch.pause_after(rules.delays, budget.failures) IS NULL);
  v_entry latch.spelling_failures;
  v_idle boolean;
  v_standing latch.spelling_failures[] := ARRAY[]::latch.spelling_failures[];
BEGIN
  FOREACH v_entry IN ARRAY coalesce(budget.spellings, '{}') LOOP
    v_idle := v_entry.last_at <= moment - rules.forget_after;
    CONTINUE WHEN v_idle AND rules.max_failures IS NULL;
    IF v_idle OR v_restarted THEN
      v_entry.failures := 0;
    END IF;
    v_standing := v_standing || v_entry;
  END LOOP;
  RETURN v_standing;
END
$$;

COMMENT ON FUNCTION latch.standing_failures(latch.budgets, latch.policies, timestamptz) IS
  'Private. A budget''s failures as they stand at a moment, oldest spelling first.';
REVOKE ALL ON FUNCTION latch.standing_failures(latch.budgets, latch.policies, timestamptz) FROM PUBLIC;
