CREATE OR REPLACE FUNCTION latch._settle_factors(account uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  UPDATE latch.accounts a SET passkey_required = false
  WHERE a.id = account AND a.passkey_required
    AND NOT EXISTS (SELECT FROM latch.passkeys k WHERE k.account_id = account);
  DELETE FROM latch.recovery_codes r USING latch.accounts a
  WHERE r.account_id = account AND a.id = account AND latch._second_steps(a) = '{}';
  DELETE FROM latch.pending_sign_ins p WHERE p.account_id = account;
END
$$;

COMMENT ON FUNCTION latch._settle_factors(uuid) IS
  'Private. After a removal: no passkey means none is required, and no second step means no recovery codes. Pending '
  'tokens end.';
REVOKE ALL ON FUNCTION latch._settle_factors(uuid) FROM PUBLIC;
