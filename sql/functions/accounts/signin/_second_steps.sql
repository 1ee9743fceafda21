CREATE OR REPLACE FUNCTION latch._second_steps(account latch.accounts)
RETURNS text[]
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_totp boolean := EXISTS (SELECT FROM latch.factors f WHERE f.account_id = account.id AND f.kind = 'totp');
BEGIN
  RETURN ARRAY(
    SELECT step FROM (VALUES
      -- A code can be phished, so it does not stand in for a passkey that is required.
      ('totp', NOT account.passkey_required),
      ('passkey', EXISTS (SELECT FROM latch.passkeys k WHERE k.account_id = account.id)),
      ('recovery', EXISTS (SELECT FROM latch.recovery_codes r WHERE r.account_id = account.id))) steps (step, offered)
    WHERE offered AND (v_totp OR account.passkey_required));
END
$$;

COMMENT ON FUNCTION latch._second_steps(latch.accounts) IS
  'Private. The ways in which an account can take its second step. Empty if none is due.';
REVOKE ALL ON FUNCTION latch._second_steps(latch.accounts) FROM PUBLIC;
