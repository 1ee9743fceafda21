CREATE OR REPLACE FUNCTION latch.lease_mail()
RETURNS SETOF latch.letter_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  -- This list never grows: the first release's server calls this, and has a template for no other kind.
  RETURN QUERY SELECT * FROM latch.lease_mail_of_kinds(ARRAY[
    'already_registered', 'breached', 'factors_reset', 'lock_notice', 'passkey_added', 'passkey_optional',
    'passkey_removed', 'passkey_required', 'password_changed', 'pin_removed', 'pin_set', 'recovery_code_used',
    'recovery_codes_replaced', 'reset', 'sessions_ended', 'sign_up', 'totp_added', 'totp_removed']);
END
$$;

COMMENT ON FUNCTION latch.lease_mail() IS
  'lease_mail_of_kinds, for the kinds that the first release can write.';
REVOKE ALL ON FUNCTION latch.lease_mail() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.lease_mail() TO latch_server;
