CREATE OR REPLACE FUNCTION latch.report_breached_password(attempt uuid, return_to text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_of_password(attempt);
BEGIN
  IF octet_length(return_to) > 2048 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'return_to is over 2,048 bytes';
  END IF;
  IF v_account.id IS NOT NULL THEN
    PERFORM latch.mark_breached(attempt);
    PERFORM latch._queue_mail('breached', v_account.email, v_account.id, 'reset', '1 hour');
    -- If no new mail is due, the link that the owner already has leads to where they are going now.
    UPDATE latch.mail m SET return_to = report_breached_password.return_to
    WHERE report_breached_password.return_to IS NOT NULL AND m.id = (
      SELECT latest.id FROM latch.mail latest WHERE latest.account_id = v_account.id AND latest.kind = 'breached'
      ORDER BY latest.queued_at DESC LIMIT 1);
  END IF;
END
$$;

COMMENT ON FUNCTION latch.report_breached_password(uuid, text) IS
  'Call when the password was right but is in a breach: clears nothing, and mails a reset link, once an hour at most. '
  'The link keeps return_to.';
REVOKE ALL ON FUNCTION latch.report_breached_password(uuid, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.report_breached_password(uuid, text) TO latch_server;
