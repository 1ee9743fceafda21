CREATE OR REPLACE FUNCTION latch.find_session(session_token text, session_id uuid)
RETURNS SETOF latch.session_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_session latch.sessions;
  v_result latch.session_result;
BEGIN
  FOR v_session IN
    SELECT * FROM latch.sessions s WHERE s.token_hash = latch._token_hash(session_token) OR s.id = session_id
  LOOP
    CONTINUE WHEN NOT latch._session_is_live(v_session);

    -- Record the use at most once a minute, and never wait or fail for it.
    IF (v_session.last_used_at > now() - interval '1 minute') IS NOT TRUE
      AND NOT current_setting('transaction_read_only')::boolean THEN
      UPDATE latch.sessions SET last_used_at = clock_timestamp()
      WHERE id = (SELECT s.id FROM latch.sessions s WHERE s.id = v_session.id FOR NO KEY UPDATE SKIP LOCKED);
    END IF;

    v_result.session_id := v_session.id;
    v_result.account_id := v_session.account_id;
    v_result.methods := v_session.methods;
    v_result.signed_in_at := v_session.created_at;
    SELECT a.email INTO v_result.email FROM latch.accounts a WHERE a.id = v_session.account_id;
    IF FOUND THEN
      RETURN NEXT v_result;
    END IF;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch.find_session(text, uuid) IS
  'The live session with this cookie token, or with this id from a verified access token. No row if it has ended. '
  'Counts as a use of the session.';
REVOKE ALL ON FUNCTION latch.find_session(text, uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.find_session(text, uuid) TO latch_server;
