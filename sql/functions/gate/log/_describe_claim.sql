CREATE OR REPLACE FUNCTION latch._describe_claim(
  INOUT claim latch.claim_result, rules latch.policies, device bigint, rate latch.rate_check)
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  claim.latched := claim.latched IS TRUE;
  claim.known_device := device <> 0;
  claim.needs_pass := claim.outcome = 'besieged' AND NOT claim.compare;
  claim.message := rules.refusal_text;

  IF claim.locked_until IS NOT NULL THEN
    claim.locked_for := latch._seconds_until(claim.locked_until);
    claim.retry_after := CASE WHEN rules.reveals_wait AND NOT claim.compare THEN claim.locked_for END;
  ELSIF rate.retry_at IS NOT NULL AND NOT claim.compare THEN
    claim.retry_after := latch._seconds_until(rate.retry_at);
  END IF;

  IF rate.shown_limit IS NOT NULL THEN
    IF (rate.shown_window + rules.rate_window > clock_timestamp()) IS NOT TRUE THEN -- No window is open.
      rate.shown_used := 0;
      rate.shown_window := clock_timestamp();
    END IF;
    claim.rate_limit := rate.shown_limit;
    claim.rate_remaining := greatest(0, rate.shown_limit - rate.shown_used);
    claim.rate_reset := latch._seconds_until(rate.shown_window + rules.rate_window);
    claim.rate_window := ceil(date_part('epoch', rules.rate_window));
  END IF;
END
$$;

COMMENT ON FUNCTION latch._describe_claim(latch.claim_result, latch.policies, bigint, latch.rate_check) IS
  'Private. Fills in the columns of a decided claim that a caller words its reply from.';
REVOKE ALL ON FUNCTION latch._describe_claim(latch.claim_result, latch.policies, bigint, latch.rate_check) FROM PUBLIC;
