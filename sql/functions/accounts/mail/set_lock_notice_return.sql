CREATE OR REPLACE FUNCTION latch.set_lock_notice_return(attempt uuid, return_to text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  UPDATE latch.mail m SET return_to = set_lock_notice_return.return_to
  FROM latch._find_attempt(set_lock_notice_return.attempt) t
  WHERE m.email_key = t.login_key AND m.attempt = t.id;
END
$$;

COMMENT ON FUNCTION latch.set_lock_notice_return(uuid, text) IS
  'Call when an attempt has failed, before confirm_lock: the link in the notice of its lock, or of its breached '
  'password, keeps return_to.';
REVOKE ALL ON FUNCTION latch.set_lock_notice_return(uuid, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.set_lock_notice_return(uuid, text) TO latch_server;
