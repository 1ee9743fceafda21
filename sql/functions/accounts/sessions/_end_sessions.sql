CREATE OR REPLACE FUNCTION latch._end_sessions(account uuid, kept_session uuid)
RETURNS integer
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_ended integer;
  v_newest_left timestamptz;
  v_cutoff timestamptz;
BEGIN
  WITH ended AS (
    DELETE FROM latch.sessions s
    WHERE s.id = ANY (ARRAY(
      SELECT n.id FROM latch._newest_sessions(account, NULL) n WHERE n.id IS DISTINCT FROM kept_session))
    RETURNING latch._session_is_live(s) AS was_live)
  SELECT count(*) FILTER (WHERE was_live) INTO v_ended FROM ended;

  SELECT max(n.created_at) INTO v_newest_left
  FROM latch._newest_sessions(account, NULL) n WHERE n.id IS DISTINCT FROM kept_session;
  IF v_newest_left IS NOT NULL THEN
    -- End the rest with a cut-off. The kept session has just given the password, so it is dated after the cut-off.
    v_cutoff := greatest(clock_timestamp(), v_newest_left);
    UPDATE latch.sessions s SET created_at = v_cutoff + interval '1 microsecond'
    WHERE s.id = kept_session AND latch._session_is_live(s);
    UPDATE latch.accounts a SET sessions_ended_at = v_cutoff WHERE a.id = account;
  END IF;
  RETURN v_ended;
END
$$;

COMMENT ON FUNCTION latch._end_sessions(uuid, uuid) IS
  'Private. Ends every session of a locked account but one, in bounded time. Returns how many, counting 2,000 at '
  'most.';
REVOKE ALL ON FUNCTION latch._end_sessions(uuid, uuid) FROM PUBLIC;
