CREATE OR REPLACE FUNCTION latch._note_recovery(policy_name text, spelling text, undone_since timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(spelling);
BEGIN
  UPDATE latch.attempt_log SET recovered_at = clock_timestamp() WHERE id = ANY (ARRAY(
    SELECT t.id FROM latch.attempt_log t
    -- Only the newest, because an attack on this login may have logged very many.
    WHERE t.id = ANY (ARRAY(
        SELECT n.id FROM (SELECT * FROM latch.attempt_log r WHERE r.login_key = v_key ORDER BY r.at DESC LIMIT 2000) n
        WHERE (n.policy, n.login) = (policy_name, spelling) AND n.cleared_at IS NOT NULL AND n.device_id = 0
          AND n.recovered_at IS NULL AND (n.confirmation = 'asked' OR n.at >= undone_since)))
    FOR NO KEY UPDATE SKIP LOCKED));
END
$$;

COMMENT ON FUNCTION latch._note_recovery(text, text, timestamptz) IS
  'Private. Records that a login''s password was replaced, so that reports stop advising a reset. That settles right '
  'passwords that never got in. One that did may be the intruder who replaced it, so those are settled only from '
  'undone_since, which the caller passes if it knows that the owner has the login back. It waits for no attempt.';
REVOKE ALL ON FUNCTION latch._note_recovery(text, text, timestamptz) FROM PUBLIC;
