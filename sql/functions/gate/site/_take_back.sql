CREATE OR REPLACE FUNCTION latch._take_back(
  rules latch.policies, budget_key text, spelling text, host inet, rate latch.rate_check)
RETURNS latch.rate_check
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_own latch.spelling_failures;
  v_refused latch.rate_check;
BEGIN
  PERFORM latch._refund_quotas(rules.name, budget_key, host, 0, rate.address_window, rate.pair_window);
  DELETE FROM latch.quotas q
  WHERE q.login_key IN ('', budget_key)
    AND (q.network, q.policy, q.device_id) = (latch._network_of(host), rules.name, 0)
    AND q.opened_at IN (rate.address_window, rate.pair_window) AND q.used = 0;

  -- The spelling that was counted last is at the end of the list. An exempt one was not counted, and is not there.
  v_own := (SELECT b.spellings[cardinality(b.spellings)] FROM latch.budgets b
            WHERE (b.login_key, b.policy, b.device_id) = (budget_key, rules.name, 0));
  IF v_own.spelling = spelling THEN
    v_own.failures := v_own.failures - 1;
    v_own.streak := v_own.streak - 1;
    DELETE FROM latch.budgets b
    WHERE (b.login_key, b.policy, b.device_id) = (budget_key, rules.name, 0) AND b.streak = 1;
    UPDATE latch.budgets b
    SET failures = b.failures - 1, streak = b.streak - 1, locked_until = NULL,
        spellings = trim_array(b.spellings, 1) || CASE WHEN v_own.streak > 0 THEN ARRAY[v_own] END
    WHERE (b.login_key, b.policy, b.device_id) = (budget_key, rules.name, 0);
  END IF;

  v_refused.retry_at := latch._site_refills_at(rules);
  PERFORM latch._count_refusal(latch._open_siege(rules.name, v_refused.retry_at));
  RETURN v_refused;
END
$$;

COMMENT ON FUNCTION latch._take_back(latch.policies, text, text, inet, latch.rate_check) IS
  'Private. Undoes what a stranger''s claim has just counted, because it lost the race for the site quota''s last '
  'unit and will not be compared. The claim still holds all of these rows. It does not restore last_failure_at, or '
  'the spelling''s last_at, so earlier failures are forgotten forget_after from this attempt: later than they would '
  'have been, never sooner.';
REVOKE ALL ON FUNCTION latch._take_back(latch.policies, text, text, inet, latch.rate_check) FROM PUBLIC;
