CREATE OR REPLACE FUNCTION latch.find_totp_enrolment(session_id uuid)
RETURNS SETOF latch.factor_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY SELECT e.sealed, NULL::text FROM latch.totp_enrolments e
  WHERE e.session_id = find_totp_enrolment.session_id AND e.expires_at > clock_timestamp();
END
$$;

COMMENT ON FUNCTION latch.find_totp_enrolment(uuid) IS
  'The secret that this session was given and has yet to confirm. No row if there is none.';
REVOKE ALL ON FUNCTION latch.find_totp_enrolment(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.find_totp_enrolment(uuid) TO latch_server;
