CREATE OR REPLACE FUNCTION latch._make_room_for_session(account uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_cap integer := (SELECT r.max_sessions FROM latch.session_rules r);
  v_since timestamptz := (SELECT c.rules_since FROM latch.session_cutoffs c);
  v_evicted uuid[];
BEGIN
  -- Nearly every account is under the cap, and counting costs much less than ranking.
  IF (SELECT count(*) FROM latch._newest_sessions(account, v_since)) < v_cap THEN
    RETURN;
  END IF;

  -- An intruder with the password can open and use any number of sessions, but cannot make them old. So half of the
  -- places go to the oldest sessions in use. The rest are shared between networks, so that a flood evicts its own.
  v_evicted := ARRAY(
    WITH held AS (
      SELECT n.id, n.created_at, n.last_used_at IS NOT NULL AS used, greatest(n.last_used_at, n.created_at) AS seen_at,
             latch._session_is_live(n) AS live, latch._network_of(latch._plain_address(n.client_ip)) AS network
      FROM latch._newest_sessions(account, v_since) n
    ), ranked AS (
      SELECT h.*,
             h.used AND row_number() OVER (PARTITION BY h.live, h.used ORDER BY h.created_at) <= v_cap / 2 AS senior,
             row_number() OVER (PARTITION BY h.live, h.network ORDER BY h.seen_at DESC) AS place_in_network
      FROM held h
    )
    SELECT r.id FROM ranked r ORDER BY r.live DESC, r.senior DESC, r.place_in_network, r.seen_at DESC OFFSET v_cap - 1);

  -- Waiting here could deadlock with another account's sign-in that presented one of these. The next sign-in
  -- evicts any that is skipped.
  DELETE FROM latch.sessions WHERE id = ANY (ARRAY(
    SELECT s.id FROM latch.sessions s WHERE s.id = ANY (v_evicted) FOR UPDATE SKIP LOCKED));
END
$$;

COMMENT ON FUNCTION latch._make_room_for_session(uuid) IS
  'Private. Evicts sessions of a locked account until one more fits under the cap.';
REVOKE ALL ON FUNCTION latch._make_room_for_session(uuid) FROM PUBLIC;
