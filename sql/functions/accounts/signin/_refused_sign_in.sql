CREATE OR REPLACE FUNCTION latch._refused_sign_in(account uuid, account_email text, reason text)
RETURNS latch.sign_in_result
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_result latch.sign_in_result;
BEGIN
  v_result.account_id := account;
  v_result.email := account_email;
  v_result.outcome := reason;
  RETURN v_result;
END
$$;

COMMENT ON FUNCTION latch._refused_sign_in(uuid, text, text) IS
  'Private. A result with no session, whose outcome says why.';
REVOKE ALL ON FUNCTION latch._refused_sign_in(uuid, text, text) FROM PUBLIC;
