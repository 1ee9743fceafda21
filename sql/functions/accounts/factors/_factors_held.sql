CREATE OR REPLACE FUNCTION latch._factors_held(account uuid)
RETURNS SETOF text
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN QUERY
  SELECT 'passkey' FROM latch.passkeys k WHERE k.account_id = account
  UNION SELECT f.kind FROM latch.factors f WHERE f.account_id = account
  UNION SELECT 'recovery' FROM latch.recovery_codes r WHERE r.account_id = account
  ORDER BY 1;
END
$$;

COMMENT ON FUNCTION latch._factors_held(uuid) IS
  'Private. Which of passkey, pin, recovery and totp an account has.';
REVOKE ALL ON FUNCTION latch._factors_held(uuid) FROM PUBLIC;
