CREATE OR REPLACE FUNCTION latch._tell_owner(account latch.accounts, mail_kind text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM latch._queue_mail(mail_kind, account.email, account.id, NULL, NULL);
END
$$;

COMMENT ON FUNCTION latch._tell_owner(latch.accounts, text) IS
  'Private. Queues a notice, with no link, to the owner of an account.';
REVOKE ALL ON FUNCTION latch._tell_owner(latch.accounts, text) FROM PUBLIC;
