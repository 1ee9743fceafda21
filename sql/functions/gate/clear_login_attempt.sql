CREATE OR REPLACE FUNCTION latch.clear_login_attempt(attempt uuid)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
AS $$
DECLARE
  v_attempt latch.attempt_log;
  v_rules latch.policies;
BEGIN
  UPDATE latch.attempt_log t SET cleared_at = clock_timestamp()
  WHERE t.id = attempt AND latch._is_open(t)
  RETURNING * INTO v_attempt;
  IF NOT FOUND THEN
    RETURN false;
  END IF;

  v_rules := latch._policy_named(v_attempt.policy);
  IF v_attempt.xact = pg_current_xact_id() AND NOT v_rules.allow_open_transaction THEN
    RAISE active_sql_transaction USING
      MESSAGE = 'an attempt cannot be cleared in the transaction that claimed it',
      DETAIL = 'Rolling that transaction back after a wrong password would erase the failure.',
      HINT = 'Claim on a connection of its own, in autocommit, so that the claim is committed before the comparison.';
  END IF;

  -- Give back one unit of each quota, never the whole, or a guesser could refill it by signing in to their own account.
  PERFORM latch._refund_quotas(v_rules.name, v_attempt.login_key, v_attempt.client_ip, v_attempt.device_id,
                               v_attempt.address_window, v_attempt.pair_window);
  IF v_attempt.site_window IS NOT NULL THEN
    PERFORM latch._refund_site_unit(v_rules, v_attempt.site_window, v_attempt.client_ip);
  END IF;
  PERFORM latch._drop_failures(v_rules, v_attempt.login, v_attempt.device_id);
  PERFORM latch._merge_repeated_success(v_rules, v_attempt);
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.clear_login_attempt(uuid) IS
  'Call when the secret was right. False means do not sign in: the attempt is unknown, already cleared, over 5 '
  'minutes old or withdrawn by reset_login. It drops the failures of this exact spelling from the budget that was '
  'charged, so a known device''s success gives strangers nothing back. Other spellings'' failures keep the pause that '
  'they earn, timed from the last of them and never longer than before. Each quota gets one unit back, in the window '
  'that was charged. Error 25001 in the transaction that claimed the attempt.';
REVOKE ALL ON FUNCTION latch.clear_login_attempt(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.clear_login_attempt(uuid) TO latch_app, latch_server;
