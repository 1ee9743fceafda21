CREATE OR REPLACE FUNCTION latch._end_enrolments(account uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- Lock the sessions before their enrolments. A sign-out does the same, so the two cannot deadlock.
  PERFORM FROM latch.sessions s
  WHERE s.account_id = account AND s.id IN (
    SELECT e.session_id FROM latch.totp_enrolments e
    UNION ALL SELECT c.session_id FROM latch.challenges c WHERE c.session_id IS NOT NULL)
  ORDER BY s.id FOR NO KEY UPDATE;
  DELETE FROM latch.totp_enrolments e USING latch.sessions s WHERE s.id = e.session_id AND s.account_id = account;
  DELETE FROM latch.challenges c USING latch.sessions s WHERE s.id = c.session_id AND s.account_id = account;
END
$$;

COMMENT ON FUNCTION latch._end_enrolments(uuid) IS
  'Private. Ends the TOTP and passkey enrolments under way in every session of a locked account. One begun before a '
  'second step was due must not finish without it.';
REVOKE ALL ON FUNCTION latch._end_enrolments(uuid) FROM PUBLIC;
