CREATE OR REPLACE FUNCTION latch.tell_owner(account latch.accounts, mail_kind text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM latch.queue_mail(mail_kind, account.email, account.id, NULL, NULL);
END
$$;

COMMENT ON FUNCTION latch.tell_owner(latch.accounts, text) IS
  'Private. Queues a notice, with no link, to the owner of an account.';
REVOKE ALL ON FUNCTION latch.tell_owner(latch.accounts, text) FROM PUBLIC;
