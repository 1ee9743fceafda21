CREATE OR REPLACE FUNCTION latch._disown_sign_ins(policy_name text, spelling text, since timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(spelling);
  v_since timestamptz := coalesce(since, clock_timestamp() - interval '7 days');
BEGIN
  UPDATE latch.attempt_log SET disowned_at = clock_timestamp() WHERE id = ANY (ARRAY(
    SELECT t.id FROM latch.attempt_log t
    -- Only the newest, because an attack on this login may have logged very many.
    WHERE t.id = ANY (ARRAY(
        SELECT n.id FROM (SELECT * FROM latch.attempt_log r WHERE r.login_key = v_key ORDER BY r.at DESC LIMIT 2000) n
        WHERE (n.policy, n.login) = (policy_name, spelling) AND n.cleared_at >= v_since AND n.disowned_at IS NULL))
    FOR NO KEY UPDATE SKIP LOCKED));
END
$$;

COMMENT ON FUNCTION latch._disown_sign_ins(text, text, timestamptz) IS
  'Private. Records that a reset has shut out whoever signed in since a time, or in the last 7 days if that is null. '
  'Their later guesses then do not pass for a stale client. It locks attempts, so call it after all that may wait.';
REVOKE ALL ON FUNCTION latch._disown_sign_ins(text, text, timestamptz) FROM PUBLIC;
