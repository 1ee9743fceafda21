CREATE OR REPLACE FUNCTION latch._account_of_session(session_id uuid)
RETURNS uuid
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN (SELECT s.account_id FROM latch.sessions s WHERE s.id = session_id AND latch._session_is_live(s));
END
$$;

COMMENT ON FUNCTION latch._account_of_session(uuid) IS
  'Private. The account of a live session, or null. Functions use this and not find_session, which can lock the '
  'session before its account.';
REVOKE ALL ON FUNCTION latch._account_of_session(uuid) FROM PUBLIC;
