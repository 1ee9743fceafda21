CREATE OR REPLACE FUNCTION latch.set_breach_notice_return(attempt uuid, return_to text)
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
  -- The latest notice may be an earlier attempt's, since they are mailed once an hour at most.
  UPDATE latch.mail m SET return_to = set_breach_notice_return.return_to
  WHERE m.id = (
    SELECT notice.id FROM latch._find_attempt(set_breach_notice_return.attempt) t
    JOIN latch.mail notice ON notice.email_key = t.login_key AND notice.kind = 'breached'
    ORDER BY notice.queued_at DESC LIMIT 1);
END
$$;

COMMENT ON FUNCTION latch.set_breach_notice_return(uuid, text) IS
  'Call after report_breached_password: the reset link that the owner was last mailed for it keeps return_to.';
REVOKE ALL ON FUNCTION latch.set_breach_notice_return(uuid, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.set_breach_notice_return(uuid, text) TO latch_server;
