CREATE OR REPLACE FUNCTION latch._spend_link(link uuid, purposes text[])
RETURNS latch.mail
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_mail latch.mail;
BEGIN
  SELECT * INTO v_mail FROM latch.mail m WHERE m.id = link;
  -- Let one link of an email be spent at a time. The advisory lock covers sign-up, which has no account row yet.
  PERFORM pg_advisory_xact_lock(hashtext('latch links'), hashtext(v_mail.email_key));
  PERFORM FROM latch.accounts a WHERE a.id = v_mail.account_id FOR NO KEY UPDATE;

  IF NOT EXISTS (SELECT FROM latch.find_link(link, purposes)) THEN
    RETURN NULL;
  END IF;
  -- Mark the mail as sent: it has clearly arrived, even if the server that sent it died before recording that.
  UPDATE latch.mail m SET state = 'sent' WHERE m.id = link;
  DELETE FROM latch.links l WHERE l.id = link;
  RETURN v_mail;
END
$$;

COMMENT ON FUNCTION latch._spend_link(uuid, text[]) IS
  'Private. Spends a live link and returns its mail, with the account locked. Null if there is no such link.';
REVOKE ALL ON FUNCTION latch._spend_link(uuid, text[]) FROM PUBLIC;
