CREATE OR REPLACE FUNCTION latch._session_is_live(session latch.sessions)
RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_rules latch.session_rules := (SELECT r FROM latch.session_rules r);
  v_cutoffs latch.session_cutoffs := (SELECT c FROM latch.session_cutoffs c);
BEGIN
  -- greatest() ignores nulls, so a limit that is not set does not apply.
  RETURN session.expires_at > now()
    AND greatest(session.last_used_at, session.created_at, v_cutoffs.rules_since)
      > greatest(now() - v_rules.idle_timeout, v_cutoffs.used_until, '-infinity')
    AND EXISTS (
      SELECT FROM latch.accounts a
      WHERE a.id = session.account_id AND a.disabled_at IS NULL
        AND session.created_at > greatest(now() - v_rules.lifetime, v_cutoffs.opened_until, a.sessions_ended_at));
END
$$;

COMMENT ON FUNCTION latch._session_is_live(latch.sessions) IS
  'Private. Whether a stored session still counts. The row of an ended one can stay until it expires and is pruned.';
REVOKE ALL ON FUNCTION latch._session_is_live(latch.sessions) FROM PUBLIC;
