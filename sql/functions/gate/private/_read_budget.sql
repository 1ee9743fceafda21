CREATE OR REPLACE FUNCTION latch._read_budget(rules latch.policies, budget_key text, spelling text, device bigint)
RETURNS latch.claim_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_exempt boolean;
  v_streak integer;
  v_locked_until timestamptz;
  v_claim latch.claim_result;
BEGIN
  SELECT EXISTS (SELECT FROM latch.exemptions e
                 WHERE (e.login_key, e.policy, e.login) = (budget_key, rules.name, spelling)),
         b.streak, b.locked_until
  INTO v_exempt, v_streak, v_locked_until
  FROM (SELECT) one_row
  LEFT JOIN latch.budgets b ON (b.login_key, b.policy, b.device_id) = (budget_key, rules.name, device);

  IF v_exempt THEN
    v_claim.outcome := 'compare';
  ELSIF v_streak >= rules.max_failures THEN
    v_claim.outcome := 'blocked';
  ELSIF v_locked_until > clock_timestamp() THEN
    v_claim.outcome := 'locked';
    v_claim.locked_until := v_locked_until;
  END IF;
  RETURN v_claim;
END
$$;

COMMENT ON FUNCTION latch._read_budget(latch.policies, text, text, bigint) IS
  'Private. The outcome of a claim that is not to be counted, because its login is exempt, blocked or locked. The '
  'outcome is null for any other.';
REVOKE ALL ON FUNCTION latch._read_budget(latch.policies, text, text, bigint) FROM PUBLIC;
