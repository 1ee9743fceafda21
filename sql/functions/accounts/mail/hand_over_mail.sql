CREATE OR REPLACE FUNCTION latch.hand_over_mail(mail_id uuid)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  UPDATE latch.mail m
  SET state = 'dead', due_at = clock_timestamp(),
      last_error = 'the relay took the whole message twice and never answered: it may have arrived'
  WHERE m.id = mail_id AND m.state = 'queued' AND cardinality(m.unanswered_tries) >= 2;

  -- Count the try as unanswered beforehand, so that a server that dies while it waits is counted too.
  UPDATE latch.mail m
  SET unanswered_tries = m.unanswered_tries || m.tries, due_at = clock_timestamp() + interval '150 seconds'
  WHERE m.id = mail_id AND m.state = 'queued';
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch.hand_over_mail(uuid) IS
  'Call just before the end of a leased message goes to the relay: extends the lease to 150 seconds. False means do '
  'not send it: it was cancelled, or may have arrived twice. Call finish_mail only if the relay answers.';
REVOKE ALL ON FUNCTION latch.hand_over_mail(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.hand_over_mail(uuid) TO latch_server;
