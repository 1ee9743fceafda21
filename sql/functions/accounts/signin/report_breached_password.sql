CREATE OR REPLACE FUNCTION latch.report_breached_password(attempt uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_of_password(attempt);
BEGIN
  IF v_account.id IS NOT NULL THEN
    PERFORM latch.mark_breached(attempt);
    PERFORM latch._queue_mail('breached', v_account.email, v_account.id, 'reset', '1 hour');
    -- The latest notice may be an earlier attempt's. It now stands for this one.
    UPDATE latch.mail m SET attempt = report_breached_password.attempt
    WHERE m.account_id = v_account.id AND m.kind = 'breached' AND m.quiet_until IS NOT NULL;
  END IF;
END
$$;

COMMENT ON FUNCTION latch.report_breached_password(uuid) IS
  'Call when the password was right but is in a breach: clears nothing, and mails a reset link, once an hour at most.';
REVOKE ALL ON FUNCTION latch.report_breached_password(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.report_breached_password(uuid) TO latch_server;
