CREATE OR REPLACE FUNCTION latch._redeem_account_code(login text, code text, trusted_ip inet)
RETURNS text
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_device text := latch.redeem_code(login, code, trusted_ip);
BEGIN
  -- The owner has just read a mail about this browser, so no notice of it follows.
  PERFORM latch._expect_device(latch._login_key(login), v_device) WHERE v_device IS NOT NULL;
  RETURN v_device;
END
$$;

COMMENT ON FUNCTION latch._redeem_account_code(text, text, inet) IS
  'Private. redeem_code for an account''s stored email.';
REVOKE ALL ON FUNCTION latch._redeem_account_code(text, text, inet) FROM PUBLIC;
