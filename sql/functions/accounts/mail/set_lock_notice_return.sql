CREATE OR REPLACE FUNCTION latch.set_lock_notice_return(attempt uuid, return_to text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  IF octet_length(return_to) > 2048 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'return_to is over 2,048 bytes';
  END IF;
  UPDATE latch.mail m SET return_to = set_lock_notice_return.return_to
  FROM latch._find_attempt(set_lock_notice_return.attempt) t
  WHERE m.email_key = t.login_key AND m.attempt = t.id;
END
$$;

COMMENT ON FUNCTION latch.set_lock_notice_return(uuid, text) IS
  'Call before confirm_lock: the unlock link in the notice of this attempt''s lock keeps return_to.';
REVOKE ALL ON FUNCTION latch.set_lock_notice_return(uuid, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.set_lock_notice_return(uuid, text) TO latch_server;
