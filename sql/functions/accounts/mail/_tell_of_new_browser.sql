CREATE OR REPLACE FUNCTION latch._tell_of_new_browser(
  account latch.accounts, email text, take_back bigint, client_ip inet, user_agent text)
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
  v_id uuid;
BEGIN
  -- A script that keeps no cookies is new every time, so a source that the owner has just been told of waits a day.
  -- Past the limit, any other waits an hour. Neither is dropped, or an intruder could hide behind the owner.
  -- A reset starts the count again, since whoever gets in after it is news.
  SELECT v_now + CASE
    WHEN bool_or(m.sign_ins @> jsonb_build_array(v_source)) THEN interval '1 day'
    WHEN count(*) FILTER (WHERE m.queued_at > v_now - interval '1 hour' AND (m.tries > 0 OR m.due_at <= v_now))
         >= v_notices_an_hour THEN interval '1 hour'
    ELSE interval '0' END
  INTO v_due_at
  FROM latch.mail m
  WHERE m.account_id = account.id AND m.kind = 'new_browser' AND m.recipient = email
    AND m.due_at > v_now - interval '1 day' AND m.queued_at > coalesce(account.access_revoked_at, '-infinity');

  -- All that wait share one mail, and none of them can put it off.
  UPDATE latch.mail m
  SET due_at = least(m.due_at, v_due_at), sign_in_count = m.sign_in_count + 1,
      take_back_id = latch._link_for_merged_notice(m, take_back),
      sign_ins = CASE WHEN m.sign_ins @> jsonb_build_array(v_source) OR jsonb_array_length(m.sign_ins) >= v_most_listed
                      THEN m.sign_ins ELSE m.sign_ins || v_sign_in END
  WHERE v_due_at > v_now AND m.account_id = account.id AND m.kind = 'new_browser' AND m.recipient = email
    AND m.state = 'queued' AND m.tries = 0 AND m.due_at > v_now;
  IF NOT FOUND THEN
    v_id := latch._queue_mail('new_browser', email, account.id, NULL, NULL, asked_for => true);
    UPDATE latch.mail m
    SET queued_at = v_now, due_at = v_due_at, give_up_at = v_due_at + interval '2 days', sign_ins = v_sign_in,
        sign_in_count = 1, take_back_id = take_back
    WHERE m.id = v_id;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._tell_of_new_browser(latch.accounts, text, bigint, inet, text) IS
  'Private. Tells the owner of a locked account of a sign-in: at once five times an hour, or else in the one mail that '
  'waits.';
REVOKE ALL ON FUNCTION latch._tell_of_new_browser(latch.accounts, text, bigint, inet, text) FROM PUBLIC;
