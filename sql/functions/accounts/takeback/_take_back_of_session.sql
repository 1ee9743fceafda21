CREATE OR REPLACE FUNCTION latch._take_back_of_session(session_id uuid)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN (SELECT s.take_back_id FROM latch.sessions s WHERE s.id = session_id);
END
$$;

COMMENT ON FUNCTION latch._take_back_of_session(uuid) IS
  'Private. The id of the take-back that would undo this session''s changes, if any. It may have ended.';
REVOKE ALL ON FUNCTION latch._take_back_of_session(uuid) FROM PUBLIC;
