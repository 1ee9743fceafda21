CREATE OR REPLACE FUNCTION latch._drop_failures(rules latch.policies, login text, device bigint)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_login text COLLATE "C" := login;
  v_key text COLLATE "C" := latch._login_key(login);
  v_budget latch.budgets;
  v_rest record;
  v_earned_until timestamptz;
BEGIN
  SELECT * INTO v_budget FROM latch.budgets b
  WHERE (b.login_key, b.policy, b.device_id) = (v_key, rules.name, device)
  FOR UPDATE;
  IF NOT EXISTS (SELECT FROM unnest(v_budget.spellings) s WHERE s.spelling = v_login) THEN
    RETURN;
  END IF;

  v_rest := latch._failures_so_far(v_budget, rules, without_spelling => login);
  IF v_rest.last_at IS NULL THEN
    DELETE FROM latch.budgets b WHERE (b.login_key, b.policy, b.device_id) = (v_key, rules.name, device);
    RETURN;
  END IF;

  v_earned_until := v_rest.last_at + latch._pause_after(rules.delays, v_rest.failures);
  UPDATE latch.budgets b
  SET spellings = v_rest.spellings, failures = v_rest.failures, streak = v_rest.streak,
      last_failure_at = v_rest.last_at,
      -- A success never starts or lengthens a pause.
      locked_until = CASE WHEN b.locked_until IS NOT NULL AND v_earned_until IS NOT NULL
                          THEN least(b.locked_until, v_earned_until) END
  WHERE (b.login_key, b.policy, b.device_id) = (v_key, rules.name, device);
END
$$;

COMMENT ON FUNCTION latch._drop_failures(latch.policies, text, bigint) IS
  'Private. Takes one spelling''s failures out of a budget, with any pause that the rest do not earn.';
REVOKE ALL ON FUNCTION latch._drop_failures(latch.policies, text, bigint) FROM PUBLIC;
