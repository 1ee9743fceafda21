CREATE OR REPLACE FUNCTION latch._log_attempt(
  claim latch.claim_result, policy_name text, folded text, spelling text, host inet, device bigint,
  rate latch.rate_check)
RETURNS uuid
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_id uuid;
BEGIN
  INSERT INTO latch.attempt_log (at, xact, policy, login, login_key, client_ip, device_id,
                                 outcome, compared, latched, address_window, pair_window, site_window, claimed_by)
  VALUES (clock_timestamp(), pg_current_xact_id(), policy_name, left(spelling, 320), folded, host, device,
          claim.outcome, claim.compare, claim.latched IS TRUE, rate.address_window, rate.pair_window,
          rate.site_window, session_user)
  RETURNING id INTO v_id;

  IF device <> 0 THEN
    UPDATE latch.devices d SET presented_at = clock_timestamp() WHERE d.id = device;
  END IF;

  -- Wait for the disk at commit, or a crash could give a guess back. A SET clause would end before the commit.
  IF current_setting('synchronous_commit') = 'off' THEN
    PERFORM set_config('synchronous_commit', 'on', true);
  END IF;
  RETURN CASE WHEN claim.compare THEN v_id END;
END
$$;

COMMENT ON FUNCTION latch._log_attempt(latch.claim_result, text, text, text, inet, bigint, latch.rate_check) IS
  'Private. Records an attempt and makes its commit durable. Returns its id if it is to be compared.';
REVOKE ALL ON FUNCTION latch._log_attempt(latch.claim_result, text, text, text, inet, bigint, latch.rate_check)
FROM PUBLIC;
