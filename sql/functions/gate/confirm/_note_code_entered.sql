CREATE OR REPLACE FUNCTION latch._note_code_entered(code latch.codes, was_earned boolean, host inet)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- The owner may enter a code that a thief's attempt earned. So the attempts that count as confirmed are those from
  -- where it was entered. Only if there are none is it those from where it was earned.
  WITH asked AS (
    SELECT t.id, t.at, latch._network_of(t.client_ip) AS network FROM latch.attempt_log t
    WHERE (t.login_key, t.policy, t.login, t.confirmation) = (code.login_key, code.policy, code.login, 'asked')
      AND t.at > clock_timestamp() - interval '24 hours'
  ), confirmed AS (
    SELECT a.network FROM asked a WHERE a.network = latch._network_of(host) OR was_earned
    ORDER BY a.network = latch._network_of(host) IS TRUE DESC, a.id = code.id DESC, a.at DESC LIMIT 1
  )
  UPDATE latch.attempt_log SET confirmation = 'entered' WHERE id = ANY (ARRAY(
    SELECT t.id FROM latch.attempt_log t
    WHERE t.id = ANY (ARRAY(SELECT a.id FROM asked a JOIN confirmed c ON c.network IS NOT DISTINCT FROM a.network))
    FOR UPDATE SKIP LOCKED));
END
$$;

COMMENT ON FUNCTION latch._note_code_entered(latch.codes, boolean, inet) IS
  'Private. Records in the log which right passwords a code has confirmed. It waits for no attempt, since those come '
  'first in the lock order.';
REVOKE ALL ON FUNCTION latch._note_code_entered(latch.codes, boolean, inet) FROM PUBLIC;
