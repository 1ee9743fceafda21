CREATE OR REPLACE FUNCTION latch._diagnose_attempts(folded text, password_changed_at timestamptz)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN QUERY
  WITH tried AS (
    SELECT t.*, max(t.at) FILTER (WHERE t.cleared_at IS NOT NULL) OVER (PARTITION BY t.policy) AS last_success
    FROM latch._latest_attempts(folded) t WHERE t.policy <> 'mail'
  ), failed AS (
    -- A success, or a new password, makes every failure before it beside the point.
    SELECT t.policy, max(t.at) FILTER (WHERE t.breached) AS breached_at, max(t.at) AS last_at,
           count(*) FILTER (WHERE t.at > now() - interval '24 hours') AS lately
    FROM tried t
    WHERE t.compared AND NOT t.withdrawn AND t.at > greatest(
      t.last_success, CASE WHEN t.policy = 'login' THEN password_changed_at END, '-infinity')
    GROUP BY 1
  )
  SELECT true, f.policy COLLATE "default", 'breached_password',
         format('The password given at %s was right, but was refused because it is in a known breach.',
                latch._in_utc(f.breached_at)),
         'Unless they have chosen a new password since, they need a reset link. Unlocking will not help.',
         'send_reset_link', '', NULL::timestamptz
  FROM failed f WHERE f.breached_at IS NOT NULL
  UNION ALL
  SELECT true, t.policy, 'awaiting_code',
         format('The password given at %s was right, but came from a new browser and address%s. '
                'The code that was mailed has not been entered.', latch._in_utc(t.at), ', ' || host(t.client_ip)),
         'If that was them, have them enter the code, or waive it if they have lost their mailbox. If it was not, '
         'their password is known: force a reset.', 'waive_confirmation', '', NULL
  FROM tried t
  WHERE t.at = t.last_success AND t.confirmation = 'asked' AND t.at > now() - interval '24 hours'
    AND EXISTS (SELECT FROM latch.codes c WHERE (c.login_key, c.policy, c.login) = (folded, t.policy, t.login))
    AND NOT EXISTS (SELECT FROM latch.waivers w
                    WHERE (w.login_key, w.policy, w.login) = (folded, t.policy, t.login) AND w.expires_at > now())
  UNION ALL
  SELECT false, f.policy, 'wrong_password',
         format('Failed attempts in the last day, with no success since: %s, the last at %s.',
                f.lately, latch._in_utc(f.last_at)),
         'If those were theirs, they need a reset link.', 'send_reset_link', '', NULL
  FROM failed f WHERE f.breached_at IS NULL AND f.lately > 0
  UNION ALL
  SELECT false, '', 'nothing_tried',
         'No attempt at this login is logged in the last day. One that is refused for its address leaves no trace.',
         'Ask what they type, and for their address.', '', '', NULL
  WHERE NOT EXISTS (SELECT FROM tried t WHERE t.at > now() - interval '24 hours');
END
$$;

COMMENT ON FUNCTION latch._diagnose_attempts(text, timestamptz) IS
  'Private. What the latest attempts at a login say: a breached password, a right one that awaits its code, only '
  'wrong ones, or none at all.';
REVOKE ALL ON FUNCTION latch._diagnose_attempts(text, timestamptz) FROM PUBLIC;
