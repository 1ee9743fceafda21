CREATE OR REPLACE FUNCTION latch._notice_recipients(account latch.accounts, take_back bigint)
RETURNS TABLE (email text, take_back_id bigint)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_take_back latch.take_backs := latch._live_take_back(take_back);
BEGIN
  RETURN QUERY SELECT v_take_back.email COLLATE "default", v_take_back.id WHERE v_take_back.id IS NOT NULL;
  RETURN QUERY SELECT account.email COLLATE "default", NULL::bigint
  WHERE account.email_key IS DISTINCT FROM v_take_back.email_key;
END
$$;

COMMENT ON FUNCTION latch._notice_recipients(latch.accounts, bigint) IS
  'Private. Who gets a notice. The link goes only to the email of its sign-in. If the account has another by now, '
  'that one is told without it.';
REVOKE ALL ON FUNCTION latch._notice_recipients(latch.accounts, bigint) FROM PUBLIC;
