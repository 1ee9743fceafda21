CREATE OR REPLACE FUNCTION latch.list_factors(account uuid)
RETURNS SETOF latch.factors_result
LANGUAGE plpgsql STABLE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT EXISTS (SELECT FROM latch.factors f WHERE f.account_id = a.id AND f.kind = 'totp'),
         EXISTS (SELECT FROM latch.factors f WHERE f.account_id = a.id AND f.kind = 'pin'),
         a.passkey_required,
         (SELECT count(*)::integer FROM latch.recovery_codes r WHERE r.account_id = a.id)
  FROM latch.accounts a WHERE a.id = account;
END
$$;

COMMENT ON FUNCTION latch.list_factors(uuid) IS
  'What an account has besides its password and passkeys.';
REVOKE ALL ON FUNCTION latch.list_factors(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.list_factors(uuid) TO latch_server;
