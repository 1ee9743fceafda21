CREATE OR REPLACE FUNCTION latch._note_code_entered(code latch.codes, was_earned boolean, host inet)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- The owner may enter a code that a thief's attempt earned. So the attempts that count as confirmed are those from
  -- where it was entered. Only if there are none is it those from where it was earned.
  WITH recent AS (
    -- Only the newest and the code's own, because an attack on this login may have logged very many.
    (SELECT t.id, t.at, t.client_ip, t.policy, t.login, t.confirmation FROM latch.attempt_log t
     WHERE t.login_key = code.login_key AND t.at > now() - interval '24 hours' ORDER BY t.at DESC LIMIT 1000)
    UNION
    SELECT t.id, t.at, t.client_ip, t.policy, t.login, t.confirmation FROM latch.attempt_log t WHERE t.id = code.id
  ), asked AS (
    SELECT r.id, r.at, latch._network_of(r.client_ip) AS network FROM recent r
    WHERE (r.policy, r.login, r.confirmation) = (code.policy, code.login, 'asked')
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
