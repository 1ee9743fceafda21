CREATE OR REPLACE FUNCTION latch._diagnose_mail(folded text)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_mail latch.mail;
BEGIN
  SELECT * INTO v_mail FROM latch.mail m WHERE m.email_key = folded AND m.state <> 'cancelled'
  ORDER BY m.queued_at DESC LIMIT 1;

  IF v_mail.state = 'dead' THEN
    RETURN QUERY
    SELECT false, 'mail', 'mail_dead', format('The last mail to them could not be delivered: %s', v_mail.last_error),
           'Check the address and the relay. An admin can then call latch.retry_dead_mail().',
           '', '', NULL::timestamptz;
  ELSIF v_mail.state = 'queued' AND (v_mail.last_error IS NOT NULL OR v_mail.due_at < now() - interval '1 minute') THEN
    RETURN QUERY
    SELECT false, 'mail', 'mail_delayed',
           format('The last mail to them has waited since %s: %s', latch._in_utc(v_mail.queued_at),
                  coalesce(v_mail.last_error, 'no server has taken it')),
           'Check that the server runs and can reach its relay.', '', '', NULL::timestamptz;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._diagnose_mail(text) IS
  'Private. Whether the newest mail to an email is dead or late. It tells only what mail_queue shows.';
REVOKE ALL ON FUNCTION latch._diagnose_mail(text) FROM PUBLIC;
