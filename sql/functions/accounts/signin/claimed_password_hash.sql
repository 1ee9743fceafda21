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
  -- Wait for a password change that is under way. It cannot see this attempt to withdraw it, so the attempt must
  -- read the new hash.
  SELECT a.id, a.password_hash INTO v_result.account_id, v_result.password_hash
  FROM latch._find_attempt(attempt) t JOIN latch.accounts a ON a.email_key = t.login_key
  WHERE a.disabled_at IS NULL
  FOR SHARE OF a;

  IF latch._spend_read(attempt, 'login') IS NULL THEN
    v_result := NULL;
    v_result.outcome := 'not_granted';
  ELSE
    v_result.outcome := CASE WHEN v_result.password_hash IS NULL THEN 'no_password' ELSE 'compare' END;
  END IF;
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.claimed_password_hash(uuid) IS
  'The account and hash for a granted, committed login attempt, once. The outcome is compare, no_password or '
  'not_granted.';
REVOKE ALL ON FUNCTION latch.claimed_password_hash(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claimed_password_hash(uuid) TO latch_server;
