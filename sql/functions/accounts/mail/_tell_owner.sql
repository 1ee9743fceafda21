CREATE OR REPLACE FUNCTION latch._tell_owner(account latch.accounts, mail_kind text, take_back bigint DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_to record;
  v_id uuid;
BEGIN
  FOR v_to IN SELECT * FROM latch._notice_recipients(account, take_back) LOOP
    v_id := latch._queue_mail(mail_kind, v_to.email, account.id, NULL, NULL);
    -- With no id, a notice that waits stands for this one too.
    UPDATE latch.mail m SET take_back_id = latch._link_for_merged_notice(m, v_to.take_back_id)
    WHERE v_to.take_back_id IS NOT NULL AND m.account_id = account.id AND m.kind = mail_kind
      AND m.recipient = v_to.email
      AND (m.id = v_id OR v_id IS NULL AND m.state = 'queued' AND m.tries = 0 AND m.due_at > now());
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._tell_owner(latch.accounts, text, bigint) IS
  'Private. Queues a notice to the owner of an account, with the link of this take-back if it is live.';
REVOKE ALL ON FUNCTION latch._tell_owner(latch.accounts, text, bigint) FROM PUBLIC;
