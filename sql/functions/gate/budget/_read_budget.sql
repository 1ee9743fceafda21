CREATE OR REPLACE FUNCTION latch._read_budget(rules latch.policies, budget_key text, spelling text, device bigint)
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_claim latch.claim_result;
  v_budget record;
BEGIN
  PERFORM FROM latch.exemptions e WHERE (e.login_key, e.policy, e.login) = (budget_key, rules.name, spelling);
  IF FOUND THEN
    v_claim.outcome := 'compare';
    RETURN v_claim;
  END IF;

  SELECT b.streak, b.locked_until INTO v_budget FROM latch.budgets b
  WHERE (b.login_key, b.policy, b.device_id) = (budget_key, rules.name, device);
  IF NOT FOUND THEN
    -- PostgreSQL times a new row's pause before it waits for a rival's insert, which would shorten the pause. So
    -- where the very first failure earns one, rivals wait here instead.
    IF rules.delays[1] > '0' THEN
      PERFORM pg_advisory_xact_lock(hashtext('latch budget'), hashtext(concat_ws(' ', rules.name, device, budget_key)));
    END IF;
  ELSIF v_budget.streak >= rules.max_failures THEN
    v_claim.outcome := 'blocked';
  ELSIF v_budget.locked_until > clock_timestamp() THEN
    v_claim.outcome := 'locked';
    v_claim.locked_until := v_budget.locked_until;
  END IF;
  RETURN v_claim;
END
$$;

COMMENT ON FUNCTION latch._read_budget(latch.policies, text, text, bigint) IS
  'Private. The outcome of a claim that is not to be counted, because its login is exempt, blocked or locked. The '
  'outcome is null for any other.';
REVOKE ALL ON FUNCTION latch._read_budget(latch.policies, text, text, bigint) FROM PUBLIC;
