CREATE OR REPLACE FUNCTION latch.finish_mail(mail_id uuid, failure text, permanent boolean)
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_state text;
  v_key text;
BEGIN
  UPDATE latch.mail m
  SET state = CASE WHEN failure IS NULL THEN 'sent'
                   WHEN permanent OR m.give_up_at <= clock_timestamp() THEN 'dead'
                   ELSE 'queued' END,
      due_at = clock_timestamp() + CASE WHEN failure IS NULL THEN interval '0'
                                        ELSE interval '1 second' * 2 ^ least(m.tries - 1, 9) END,
      unanswered_tries = array_remove(m.unanswered_tries, m.tries),
      last_error = left(failure, 500)
  WHERE m.id = mail_id AND m.state = 'queued'
  RETURNING m.state, m.email_key INTO v_state, v_key;
  PERFORM latch._stop_counting_code(v_key, mail_id) WHERE v_state = 'dead';
  RETURN coalesce(v_state, 'cancelled');
END
$$;

COMMENT ON FUNCTION latch.finish_mail(uuid, text, boolean) IS
  'Records how sending went: a null failure means sent. Returns the new state. A failure is tried again after 1 '
  'second, then twice as long each time up to about 9 minutes, for two days.';
REVOKE ALL ON FUNCTION latch.finish_mail(uuid, text, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.finish_mail(uuid, text, boolean) TO latch_server;
