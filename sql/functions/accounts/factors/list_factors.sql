CREATE OR REPLACE FUNCTION latch.list_factors(account uuid)
RETURNS SETOF latch.factors_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT EXISTS (SELECT FROM latch.factors f WHERE f.account_id = a.id AND f.kind = 'totp'),
         EXISTS (SELECT FROM latch.factors f WHERE f.account_id = a.id AND f.kind = 'pin'),
         a.passkey_required,
         (SELECT count(*)::integer FROM latch.recovery_codes r WHERE r.account_id = a.id),
         pin_lock.state IS NOT NULL, pin_lock.locked_until
  FROM latch.accounts a
  LEFT JOIN LATERAL (
    SELECT s.state, s.locked_until FROM latch.factors f, latch.login_status(f.account_id::text, f.kind) s
    WHERE f.account_id = a.id AND f.kind = 'pin' AND s.enforced AND s.state IN ('locked', 'blocked')) pin_lock ON true
  WHERE a.id = account;
END
$$;

COMMENT ON FUNCTION latch.list_factors(uuid) IS
  'What an account has besides its password and passkeys, and whether its PIN is locked.';
REVOKE ALL ON FUNCTION latch.list_factors(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.list_factors(uuid) TO latch_server;
