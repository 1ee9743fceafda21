CREATE OR REPLACE FUNCTION latch._queue_lock_notice(claimed uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_lock record;
  v_mail uuid;
BEGIN
  SELECT a.id, a.email, l.until INTO v_lock
  FROM latch._lock_started_by(claimed) l JOIN latch.accounts a ON a.email_key = l.login_key COLLATE "C"
  WHERE a.disabled_at IS NULL;
  IF NOT FOUND THEN
    RETURN;
  END IF;

  -- The password may yet be right, so the notice waits: accept_password takes it back and confirm_lock sends it
  -- now. If the server dies before either, it goes out by itself.
  v_mail := latch._queue_mail('lock_notice', v_lock.email, v_lock.id, 'unlock', '24 hours');
  UPDATE latch.mail m
  SET attempt = claimed, locked_until = v_lock.until, due_at = clock_timestamp() + interval '1 minute'
  WHERE m.id = v_mail;
END
$$;

COMMENT ON FUNCTION latch._queue_lock_notice(uuid) IS
  'Private. Queues the notice of a lock, if this attempt started the longest pause of the policy or a block. One a '
  'day at most.';
REVOKE ALL ON FUNCTION latch._queue_lock_notice(uuid) FROM PUBLIC;
