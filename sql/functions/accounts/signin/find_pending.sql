CREATE OR REPLACE FUNCTION latch.find_pending(pending_token text)
RETURNS SETOF latch.pending_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  -- A mailed code is no way past a factor that the account has gained since.
  SELECT a.id, a.email, CASE WHEN p.by_mail AND own_steps = '{}' THEN '{mail}' ELSE own_steps END
  FROM latch.pending_sign_ins p JOIN latch.accounts a ON a.id = p.account_id, latch._second_steps(a) own_steps
  WHERE p.token_hash = latch._token_hash(pending_token) AND p.expires_at > clock_timestamp() AND a.disabled_at IS NULL;
END
$$;

COMMENT ON FUNCTION latch.find_pending(text) IS
  'Whose live pending token this is, and the steps that can complete it. No row otherwise.';
REVOKE ALL ON FUNCTION latch.find_pending(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.find_pending(text) TO latch_server;
