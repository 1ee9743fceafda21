CREATE OR REPLACE FUNCTION latch.claimed_factor(attempt uuid, factor text)
RETURNS SETOF latch.factor_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account uuid := latch._spend_read(attempt, factor)::uuid;
BEGIN
  RETURN QUERY SELECT f.sealed, f.pin_hash FROM latch.factors f WHERE f.account_id = v_account AND f.kind = factor;
END
$$;

COMMENT ON FUNCTION latch.claimed_factor(uuid, text) IS
  'The stored totp or pin secret for a granted, committed attempt under the policy of that name, once. No row '
  'otherwise.';
REVOKE ALL ON FUNCTION latch.claimed_factor(uuid, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claimed_factor(uuid, text) TO latch_server;
