CREATE OR REPLACE FUNCTION latch.claimed_password_hash(attempt uuid)
RETURNS SETOF latch.password_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_result latch.password_result;
BEGIN
  -- FOR SHARE waits out a password change, which cannot withdraw an attempt that it does not see yet.
  SELECT a.id, a.password_hash INTO v_result
  FROM latch.attempt_log t JOIN latch.accounts a ON a.email_key = t.login_key
  WHERE t.id = attempt AND a.disabled_at IS NULL
  FOR SHARE OF a;

  IF latch.spend_read(attempt, 'login') IS NULL THEN
    v_result := NULL;
  END IF;
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.claimed_password_hash(uuid) IS
  'The account and hash for a granted, committed login attempt, once. Nulls otherwise, and for an unknown or disabled account.';
REVOKE ALL ON FUNCTION latch.claimed_password_hash(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claimed_password_hash(uuid) TO latch_server;
