CREATE OR REPLACE FUNCTION latch.request_link(email text, signing_up boolean, client_ip inet)
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT * FROM latch.ask_for_link(email, CASE WHEN signing_up THEN 'sign_up' ELSE 'reset' END, client_ip, '{}');
END
$$;

COMMENT ON FUNCTION latch.request_link(text, boolean, inet) IS
  'ask_for_link for a browser that has no device token.';
REVOKE ALL ON FUNCTION latch.request_link(text, boolean, inet) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.request_link(text, boolean, inet) TO latch_server;
