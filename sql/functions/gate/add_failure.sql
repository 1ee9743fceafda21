CREATE OR REPLACE FUNCTION latch.add_failure(budget latch.budgets, rules latch.policies, spelling text, moment timestamptz)
RETURNS latch.budgets
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_own latch.spelling_failures := ROW(spelling, 1, 1, moment);
  v_others latch.spelling_failures[] := ARRAY[]::latch.spelling_failures[];
  v_entry latch.spelling_failures;
  v_next latch.budgets := budget;
BEGIN
  v_next.failures := 1;
  v_next.streak := 1;
  FOREACH v_entry IN ARRAY latch.standing_failures(budget, rules, moment) LOOP
    v_next.failures := v_next.failures + v_entry.failures;
    v_next.streak := v_next.streak + v_entry.streak;
    IF v_entry.spelling = v_own.spelling THEN
      v_own.failures := v_entry.failures + 1;
      v_own.streak := v_entry.streak + 1;
    ELSE
      v_others := v_others || v_entry;
    END IF;
  END LOOP;

  -- A row keeps eight entries. The two oldest merge under no spelling: they still count, and no success clears them.
  IF cardinality(v_others) >= 8 THEN
    v_entry := ROW(NULL, v_others[1].failures + v_others[2].failures,
                   v_others[1].streak + v_others[2].streak, v_others[2].last_at);
    v_others := v_entry || v_others[3:];
  END IF;

  v_next.spellings := v_others || v_own;
  v_next.last_failure_at := moment;
  RETURN v_next;
END
$$;

COMMENT ON FUNCTION latch.add_failure(latch.budgets, latch.policies, text, timestamptz) IS
  'Private. The budget with one more failure under this spelling. It only computes: the claim stores and latches.';
REVOKE ALL ON FUNCTION latch.add_failure(latch.budgets, latch.policies, text, timestamptz) FROM PUBLIC;
