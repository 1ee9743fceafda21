CREATE OR REPLACE FUNCTION latch._queue_mail(
  mail_kind text, email text, account uuid, link_purpose text, quiet_for interval, asked_for boolean DEFAULT false,
  mail_id uuid DEFAULT gen_random_uuid(), request latch.claim_result DEFAULT NULL)
RETURNS uuid
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(email);
  -- A link lives longer than the mail policy's pause. If a stranger's requests use up someone's mails, the last
  -- link that they caused still works until the owner may ask again.
  v_lifetime interval := CASE
    WHEN link_purpose IN ('reset', 'email_change') THEN interval '2 hours'
    WHEN link_purpose = 'invite' THEN interval '7 days'
    ELSE interval '24 hours' END;
  v_limit record;
  v_id uuid;
BEGIN
  -- A ban, a quota or a siege refuses the requester. A pause leaves it to the recipient's limit.
  IF NOT request.compare AND request.outcome <> 'locked' THEN
    RETURN NULL;
  END IF;
  v_limit := latch._mail_limit(mail_kind, email, request.compare IS TRUE OR quiet_for IS NOT NULL, mail_id);
  IF v_limit.spent_until IS NOT NULL AND NOT v_limit.is_notice THEN
    RETURN NULL;
  END IF;

  -- Take the foreign key's lock before that of any mail, as remove_account does. The account may have just gone.
  PERFORM FROM latch.accounts a WHERE a.id = account FOR KEY SHARE;
  IF account IS NOT NULL AND NOT FOUND THEN
    RETURN NULL;
  END IF;

  IF quiet_for IS NOT NULL THEN
    UPDATE latch.mail m SET quiet_until = NULL
    WHERE m.account_id = account AND m.kind = mail_kind AND m.quiet_until <= clock_timestamp();
  ELSIF v_limit.is_notice AND link_purpose IS NULL AND NOT asked_for THEN
    -- Past the limit, one notice waits an hour and stands for all like it. Dropping them instead would let an
    -- intruder use the notices up and then make a change that is never told.
    UPDATE latch.mail m SET queued_at = clock_timestamp()
    WHERE m.account_id = account AND m.kind = mail_kind AND m.recipient = email AND m.state = 'queued' AND m.tries = 0
      AND m.due_at > clock_timestamp() AND NOT EXISTS (SELECT FROM latch.links l WHERE l.id = m.id);
    IF FOUND THEN
      RETURN NULL;
    END IF;
  END IF;

  INSERT INTO latch.mail (id, kind, recipient, email_key, account_id, quiet_until, due_at)
  VALUES (mail_id, mail_kind, email, v_key, account, clock_timestamp() + quiet_for,
          clock_timestamp() + CASE WHEN v_limit.spent_until IS NULL THEN interval '0' ELSE interval '1 hour' END)
  ON CONFLICT DO NOTHING
  RETURNING id INTO v_id;
  IF FOUND THEN
    INSERT INTO latch.mailbox_log (id, mailbox) VALUES (v_id, latch._mailbox_of(email));
    INSERT INTO latch.links (id, purpose, lifetime, expires_at)
    SELECT v_id, link_purpose, v_lifetime, clock_timestamp() + v_lifetime WHERE link_purpose IS NOT NULL;
  END IF;
  RETURN v_id;
END
$$;

COMMENT ON FUNCTION latch._queue_mail(text, text, uuid, text, interval, boolean, uuid, latch.claim_result) IS
  'Private. The one way to queue a mail, with a link if a purpose is given. request is what _claim_mail said of '
  'whoever asked. Returns the id, or null if they are refused, the recipient has had enough, the account had one in '
  'the quiet time, or a notice that waits stands for it. A notice is never dropped, nor merged if asked_for.';
REVOKE ALL ON FUNCTION latch._queue_mail(text, text, uuid, text, interval, boolean, uuid, latch.claim_result)
  FROM PUBLIC;
