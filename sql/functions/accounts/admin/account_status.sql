CREATE OR REPLACE FUNCTION latch.account_status(email text)
RETURNS SETOF latch.account_result
LANGUAGE plpgsql STABLE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_key text COLLATE "C" := latch._key_for_operator(email);
BEGIN
  RETURN QUERY
  SELECT a.id, a.email, a.created_at, a.disabled_at, a.password_hash IS NOT NULL
  FROM latch.accounts a WHERE a.email_key = v_key;
END
$$;

COMMENT ON FUNCTION latch.account_status(text) IS
  'The account with any spelling of this email, or else the last to have had it in 30 days, or no row. Its id is the '
  'login under the pin, totp and recovery policies.';
REVOKE ALL ON FUNCTION latch.account_status(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.account_status(text) TO latch_support, latch_admin;
