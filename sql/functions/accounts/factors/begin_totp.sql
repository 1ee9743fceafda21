CREATE OR REPLACE FUNCTION latch.begin_totp(session_id uuid, sealed_secret bytea)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  PERFORM latch._spend_owner_proof(session_id);
  INSERT INTO latch.totp_enrolments (session_id, sealed, expires_at)
  VALUES (begin_totp.session_id, sealed_secret, clock_timestamp() + interval '15 minutes')
  ON CONFLICT ON CONSTRAINT totp_enrolments_pkey DO UPDATE
  SET sealed = excluded.sealed, expires_at = excluded.expires_at;
END
$$;

COMMENT ON FUNCTION latch.begin_totp(uuid, bytea) IS
  'Call after prove_owner: keeps a new TOTP secret for 15 minutes, for this session to confirm. Any confirmed one '
  'stays in force until then.';
REVOKE ALL ON FUNCTION latch.begin_totp(uuid, bytea) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.begin_totp(uuid, bytea) TO latch_server;
