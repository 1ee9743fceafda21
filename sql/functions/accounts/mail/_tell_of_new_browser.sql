CREATE OR REPLACE FUNCTION latch._tell_of_new_browser(account latch.accounts, client_ip inet, user_agent text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_notices_an_hour CONSTANT integer := 5;
  v_most_listed CONSTANT integer := 10;
  v_now timestamptz := clock_timestamp();
  v_source jsonb := jsonb_build_object('address', host(latch._plain_address(client_ip)), 'user_agent', user_agent);
  v_sign_in jsonb := jsonb_build_array(v_source || jsonb_build_object('at', v_now));
  v_due_at timestamptz;
BEGIN
  -- A script that keeps no cookies is new every time, so a source that the owner has just been told of waits a day.
  -- Past the limit, any other waits an hour. Neither is dropped, or an intruder could hide behind the owner.
  SELECT v_now + CASE
    WHEN bool_or(m.sign_ins @> jsonb_build_array(v_source)) THEN interval '1 day'
    WHEN count(*) FILTER (WHERE m.queued_at > v_now - interval '1 hour' AND (m.tries > 0 OR m.due_at <= v_now))
         >= v_notices_an_hour THEN interval '1 hour'
    ELSE interval '0' END
  INTO v_due_at
  FROM latch.mail m WHERE m.account_id = account.id AND m.kind = 'new_browser' AND m.due_at > v_now - interval '1 day';

  -- All that wait share one mail, and none of them can put it off.
  UPDATE latch.mail m
  SET due_at = least(m.due_at, v_due_at), sign_in_count = m.sign_in_count + 1,
      sign_ins = CASE WHEN m.sign_ins @> jsonb_build_array(v_source) OR jsonb_array_length(m.sign_ins) >= v_most_listed
                      THEN m.sign_ins ELSE m.sign_ins || v_sign_in END
  WHERE v_due_at > v_now AND m.account_id = account.id AND m.kind = 'new_browser'
    AND m.state = 'queued' AND m.tries = 0 AND m.due_at > v_now;
  IF NOT FOUND THEN
    INSERT INTO latch.mail (
      kind, recipient, email_key, account_id, queued_at, due_at, give_up_at, sign_ins, sign_in_count)
    VALUES ('new_browser', account.email, account.email_key, account.id, v_now, v_due_at, v_due_at + interval '2 days',
            v_sign_in, 1);
  END IF;
END
$$;

COMMENT ON FUNCTION latch._tell_of_new_browser(latch.accounts, inet, text) IS
  'Private. Tells the owner of a locked account of a sign-in: at once five times an hour, or else in the one mail that '
  'waits.';
REVOKE ALL ON FUNCTION latch._tell_of_new_browser(latch.accounts, inet, text) FROM PUBLIC;
