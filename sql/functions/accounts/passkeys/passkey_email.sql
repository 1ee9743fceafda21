CREATE OR REPLACE FUNCTION latch.passkey_email(credential_id bytea, pending_token text)
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN coalesce(
    (SELECT a.email FROM latch.passkeys k JOIN latch.accounts a ON a.id = k.account_id WHERE k.id = credential_id),
    (SELECT p.email FROM latch.find_pending(pending_token) p),
    '');
END
$$;

COMMENT ON FUNCTION latch.passkey_email(bytea, text) IS
  'The email to log a refused passkey under: that of its account, or else of the pending token. Empty if neither is '
  'known.';
REVOKE ALL ON FUNCTION latch.passkey_email(bytea, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.passkey_email(bytea, text) TO latch_server;
