CREATE OR REPLACE FUNCTION latch._tell_of_lock(claim latch.claim_result, login text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  IF claim.outcome = 'compare' THEN
    PERFORM latch._queue_lock_notice(claim.attempt);
  ELSIF claim.outcome = 'blocked' AND NOT claim.compare THEN
    -- Keep offering the unlock link while a block lasts, at most once a day, since waiting will not end it.
    PERFORM latch._queue_mail('lock_notice', a.email, a.id, 'unlock', '24 hours')
    FROM latch.accounts a WHERE a.email_key = latch._login_key(login) AND a.disabled_at IS NULL;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._tell_of_lock(latch.claim_result, text) IS
  'Private. Queues the notice that a claim of a password calls for, if any.';
REVOKE ALL ON FUNCTION latch._tell_of_lock(latch.claim_result, text) FROM PUBLIC;
