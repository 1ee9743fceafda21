CREATE OR REPLACE FUNCTION latch._merge_repeated_success(rules latch.policies, attempt latch.attempt_log)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_earlier uuid[];
BEGIN
  IF rules.keep_successes IS NULL THEN
    RETURN;
  END IF;

  -- Read only the newest rows, because an attack on this login may have logged very many.
  v_earlier := ARRAY(
    SELECT newest.id FROM (
      SELECT t.id, t.policy, t.login, t.cleared_at FROM latch.attempt_log t
      WHERE t.login_key = attempt.login_key AND t.at > attempt.at - rules.rate_window
      ORDER BY t.at DESC LIMIT 5 * rules.keep_successes) newest
    WHERE (newest.policy, newest.login) = (attempt.policy, attempt.login)
      AND newest.cleared_at IS NOT NULL AND newest.id <> attempt.id);
  IF cardinality(v_earlier) < rules.keep_successes THEN
    RETURN;
  END IF;

  -- A success from another address is worth a row of its own, until the login has three times its share.
  UPDATE latch.attempt_log SET repeats = repeats + 1 WHERE id = (
    SELECT t.id FROM latch.attempt_log t
    WHERE t.id = ANY (v_earlier) AND date_trunc('minute', t.at) = date_trunc('minute', attempt.at)
      AND t.confirmation IS NOT DISTINCT FROM attempt.confirmation
      AND (t.client_ip IS NOT DISTINCT FROM attempt.client_ip OR cardinality(v_earlier) >= 3 * rules.keep_successes)
    LIMIT 1 FOR UPDATE SKIP LOCKED);
  IF FOUND THEN
    DELETE FROM latch.attempt_log t WHERE t.id = attempt.id;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._merge_repeated_success(latch.policies, latch.attempt_log) IS
  'Private. Keeps a right password from filling the log, which no quota would stop. Past keep_successes, a success '
  'adds one to an earlier row of the same minute and loses its own.';
REVOKE ALL ON FUNCTION latch._merge_repeated_success(latch.policies, latch.attempt_log) FROM PUBLIC;
