CREATE OR REPLACE FUNCTION latch.unlock_by_code(email text, code text, trusted_ip inet)
RETURNS SETOF latch.link_result
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_result latch.link_result;
BEGIN
  -- An email with no account is tried all the same, so that it spends its address's quota alike.
  v_result.email := latch._login_for(email);
  v_result.device_token := latch._redeem_account_code(v_result.email, code, trusted_ip);
  IF v_result.device_token IS NOT NULL THEN
    RETURN NEXT v_result;
  END IF;
END
$$;

COMMENT ON FUNCTION latch.unlock_by_code(text, text, inet) IS
  'Spends a code of this email''s account and returns a fresh device token. It signs nobody in, and leaves the link '
  'of the same mail good. No row if the code is wrong.';
REVOKE ALL ON FUNCTION latch.unlock_by_code(text, text, inet) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.unlock_by_code(text, text, inet) TO latch_server;
