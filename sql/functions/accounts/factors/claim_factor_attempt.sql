CREATE OR REPLACE FUNCTION latch.claim_factor_attempt(
  account_id uuid, factor text, client_ip inet, device_tokens text[])
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_passes_ban boolean;
BEGIN
  IF (factor IN ('totp', 'recovery', 'pin')) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('there is no factor %L', left(factor, 63)), HINT = 'Pass totp, recovery or pin.';
  END IF;

  -- These policies have no devices, so that all browsers share one budget. The login policy says who is known.
  v_passes_ban := latch._is_banned(latch._plain_address(client_ip)) AND EXISTS (
    SELECT FROM latch.accounts a WHERE a.id = account_id AND latch._pick_device(a.email, device_tokens) IS NOT NULL);
  RETURN NEXT latch._claim_for_owner(factor, account_id::text, client_ip, skips_address => v_passes_ban);
END
$$;

COMMENT ON FUNCTION latch.claim_factor_attempt(uuid, text, inet, text[]) IS
  'Counts a try of a totp, recovery or pin code by someone who has a session or a pending token. No siege refuses it, '
  'and a known device passes a ban.';
REVOKE ALL ON FUNCTION latch.claim_factor_attempt(uuid, text, inet, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_factor_attempt(uuid, text, inet, text[]) TO latch_server;
