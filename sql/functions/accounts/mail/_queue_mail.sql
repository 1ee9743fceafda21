CREATE OR REPLACE FUNCTION latch._queue_mail(
  mail_kind text, email text, account uuid, link_purpose text, quiet_for interval)
RETURNS uuid
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  -- A link lives longer than the mail policy's pause. If a stranger's requests use up someone's mails, the last
  -- link that they caused still works until the owner may ask again.
  v_lifetime interval := CASE link_purpose WHEN 'reset' THEN interval '2 hours' ELSE interval '24 hours' END;
  v_id uuid;
BEGIN
  -- Take the foreign key's lock before that of any mail, as remove_account does. The account may have just gone.
  PERFORM FROM latch.accounts a WHERE a.id = account FOR KEY SHARE;
  IF account IS NOT NULL AND NOT FOUND THEN
    RETURN NULL;
  END IF;

  UPDATE latch.mail m SET quiet_until = NULL
  WHERE m.account_id = account AND m.kind = mail_kind AND m.quiet_until <= clock_timestamp();

  INSERT INTO latch.mail (kind, recipient, email_key, account_id, quiet_until)
  VALUES (mail_kind, email, latch._login_key(email), account, clock_timestamp() + quiet_for)
  ON CONFLICT DO NOTHING
  RETURNING id INTO v_id;

  IF FOUND AND link_purpose IS NOT NULL THEN
    INSERT INTO latch.links (id, purpose, lifetime, expires_at)
    VALUES (v_id, link_purpose, v_lifetime, clock_timestamp() + v_lifetime);
  END IF;
  RETURN v_id;
END
$$;

COMMENT ON FUNCTION latch._queue_mail(text, text, uuid, text, interval) IS
  'Private. Queues a mail, with a link if a purpose is given. Returns its id, or null during the quiet time of the '
  'last of its kind.';
REVOKE ALL ON FUNCTION latch._queue_mail(text, text, uuid, text, interval) FROM PUBLIC;
