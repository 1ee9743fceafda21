CREATE OR REPLACE FUNCTION latch._queue_lock_notice(claimed uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_lock record;
  v_mail uuid;
BEGIN
  SELECT a.id, a.email, CASE WHEN (b.streak >= p.max_failures) IS NOT TRUE THEN b.locked_until END AS until
  INTO v_lock
  FROM latch.attempt_log t
  JOIN latch.policies p ON p.name = t.policy
  JOIN latch.budgets b ON (b.login_key, b.policy, b.device_id) = (t.login_key, t.policy, t.device_id)
  JOIN latch.accounts a ON a.email_key = t.login_key
  WHERE t.id = claimed AND p.enforced AND a.disabled_at IS NULL
    AND (t.latched AND latch._pause_after(p.delays, b.failures) >= ALL (p.delays) OR b.streak >= p.max_failures);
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
