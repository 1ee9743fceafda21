CREATE OR REPLACE FUNCTION latch._diagnose_locks(login text)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_status latch.status_result;
  v_is_step boolean;
BEGIN
  FOR v_status IN SELECT s.* FROM latch.policies p, latch.login_status(login, p.name) s ORDER BY p.name LOOP
    IF v_status.policy = 'mail' THEN
      RETURN QUERY
      SELECT false, 'mail', 'mail_paused',
             format('So many links were asked for that more may be held back, until %s.',
                    coalesce(latch._in_utc(v_status.locked_until), 'it is unlocked')),
             'Have them use the newest link, or send one.', 'send_reset_link', '', NULL::timestamptz
      WHERE v_status.state IN ('locked', 'blocked') AND v_status.enforced;
      CONTINUE;
    END IF;

    v_is_step := v_status.policy IN ('pin', 'recovery', 'totp');
    RETURN QUERY
    SELECT v_status.enforced, v_status.policy, f.cause, f.explanation, f.fix,
           -- unlock_person leaves a blocked second step alone.
           CASE WHEN v_is_step AND v_status.state = 'blocked' THEN 'unlock_login' ELSE 'unlock_person' END,
           CASE WHEN v_is_step AND v_status.state = 'blocked' THEN login COLLATE "default" ELSE '' END,
           NULL::timestamptz
    FROM (VALUES
      (v_status.state = 'blocked', 'blocked',
       format('Blocked after %s failures in a row. Waiting will not end it.', v_status.consecutive_failures),
       CASE WHEN v_is_step THEN 'Whoever failed had got past the password, and may be the caller. Unblock it only once '
                                'you are sure who is asking.' ELSE 'Unlock them.' END),
      (v_status.state = 'locked', 'locked',
       format('Locked until %s%s.', latch._in_utc(v_status.locked_until),
              CASE WHEN v_status.known_devices > 0 THEN ', but not for its known devices' END),
       'Wait, or unlock them.'),
      (v_status.locked_devices > 0, 'device_locked',
       format('Known devices that are locked by their own failures: %s of %s.',
              v_status.locked_devices, v_status.known_devices),
       'Unlock them.'),
      (v_status.limited_devices > 0, 'device_limited',
       format('Known devices that have tried too often: %s of %s.', v_status.limited_devices, v_status.known_devices),
       'Wait, or unlock them.')
    ) f (holds, cause, explanation, fix)
    WHERE f.holds;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._diagnose_locks(text) IS
  'Private. The locks of a login and of its known devices, under every policy.';
REVOKE ALL ON FUNCTION latch._diagnose_locks(text) FROM PUBLIC;
