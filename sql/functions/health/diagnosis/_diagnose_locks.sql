CREATE OR REPLACE FUNCTION latch._diagnose_locks(login text, is_account_id boolean)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_status latch.status_result;
  v_unlock CONSTANT text := 'latch unlock LOGIN --all-policies';
BEGIN
  FOR v_status IN SELECT s.* FROM latch.policies p, latch.login_status(login, p.name) s ORDER BY p.name LOOP
    IF v_status.policy = 'mail' THEN
      RETURN QUERY
      SELECT false, 'mail', 'mail_paused',
             format('So many links were asked for that more may be held back, until %s.',
                    coalesce(latch._in_utc(v_status.locked_until), 'it is unlocked')),
             'Have them use the newest link, or send one: latch account send-reset EMAIL'
      WHERE v_status.state IN ('locked', 'blocked') AND v_status.enforced;
      CONTINUE;
    END IF;

    RETURN QUERY
    SELECT v_status.enforced, v_status.policy, f.cause, f.explanation, f.fix
    FROM (VALUES
      (v_status.state = 'blocked', 'blocked',
       format('Blocked after %s failures in a row. Waiting will not end it.', v_status.consecutive_failures),
       CASE WHEN v_status.policy NOT IN ('pin', 'recovery', 'totp') THEN 'Unlock them: ' || v_unlock
            ELSE format('Whoever failed had got past the password. If it was not the owner, force a reset. '
                        'Once sure who is asking: latch unlock %s --policy %s',
                        CASE WHEN is_account_id THEN login ELSE 'LOGIN' END, v_status.policy) END),
      (v_status.state = 'locked', 'locked',
       format('Locked until %s%s.', latch._in_utc(v_status.locked_until),
              CASE WHEN v_status.known_devices > 0 THEN ', but not for its known devices' END),
       'Wait, or unlock them: ' || v_unlock),
      (v_status.locked_devices > 0, 'device_locked',
       format('Known devices that are locked by their own failures: %s of %s.',
              v_status.locked_devices, v_status.known_devices),
       'Unlock them: ' || v_unlock),
      (v_status.limited_devices > 0, 'device_limited',
       format('Known devices that have tried too often: %s of %s.', v_status.limited_devices, v_status.known_devices),
       'Wait, or unlock them: ' || v_unlock)
    ) f (holds, cause, explanation, fix)
    WHERE f.holds;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._diagnose_locks(text, boolean) IS
  'Private. The locks of a login and of its known devices, under every policy.';
REVOKE ALL ON FUNCTION latch._diagnose_locks(text, boolean) FROM PUBLIC;
