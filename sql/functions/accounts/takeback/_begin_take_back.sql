CREATE OR REPLACE FUNCTION latch._begin_take_back(account latch.accounts, client_ip inet, user_agent text)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_most_an_hour CONSTANT integer := 10;
  v_now timestamptz := clock_timestamp();
  v_id bigint;
BEGIN
  -- Past the limit a sign-in shares the last take-back, so a flood neither fills the table nor displaces the first.
  SELECT max(t.id) INTO v_id FROM latch.take_backs t
  WHERE t.account_id = account.id AND t.email = account.email AND t.signed_in_at > v_now - interval '1 hour'
  HAVING count(*) >= v_most_an_hour;
  IF v_id IS NULL THEN
    INSERT INTO latch.take_backs (account_id, signed_in_at, expires_at, email, email_key, client_ip, user_agent)
    VALUES (account.id, v_now, v_now + interval '7 days', account.email, account.email_key,
            latch._plain_address(_begin_take_back.client_ip), _begin_take_back.user_agent)
    RETURNING id INTO v_id;
  END IF;
  RETURN v_id;
END
$$;

COMMENT ON FUNCTION latch._begin_take_back(latch.accounts, inet, text) IS
  'Private. Lets a locked account be taken back to this moment for 7 days, and returns the take-back''s id.';
REVOKE ALL ON FUNCTION latch._begin_take_back(latch.accounts, inet, text) FROM PUBLIC;
