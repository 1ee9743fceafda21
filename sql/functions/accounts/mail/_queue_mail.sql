CREATE OR REPLACE FUNCTION latch._queue_mail(
  mail_kind text, email text, account uuid, link_purpose text, quiet_for interval, asked_for boolean DEFAULT false,
  mail_id uuid DEFAULT gen_random_uuid())
RETURNS uuid
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_notices_an_hour CONSTANT integer := 5;
  -- A link lives longer than the mail policy's pause. If a stranger's requests use up someone's mails, the last
  -- link that they caused still works until the owner may ask again.
  v_lifetime interval := CASE
    WHEN link_purpose IN ('reset', 'email_change') THEN interval '2 hours'
    WHEN link_purpose = 'invite' THEN interval '7 days'
    ELSE interval '24 hours' END;
  v_wait interval := interval '0';
  v_id uuid;
BEGIN
  -- Take the foreign key's lock before that of any mail, as remove_account does. The account may have just gone.
  PERFORM FROM latch.accounts a WHERE a.id = account FOR KEY SHARE;
  IF account IS NOT NULL AND NOT FOUND THEN
    RETURN NULL;
  END IF;

  IF quiet_for IS NOT NULL THEN
    UPDATE latch.mail m SET quiet_until = NULL
    WHERE m.account_id = account AND m.kind = mail_kind AND m.quiet_until <= clock_timestamp();
  ELSIF NOT asked_for THEN
    -- Past the limit, one notice waits an hour and stands for all that follow it. Dropping them instead would let
    -- an intruder use the notices up and then make a change that is never told.
    PERFORM pg_advisory_xact_lock(hashtext('latch notices'), hashtext(account || mail_kind));
    IF (SELECT count(*) FROM latch.mail m
        WHERE m.account_id = account AND m.kind = mail_kind
          AND m.queued_at > clock_timestamp() - interval '1 hour') >= v_notices_an_hour THEN
      v_wait := '1 hour';
    END IF;
    UPDATE latch.mail m SET queued_at = clock_timestamp()
    WHERE m.account_id = account AND m.kind = mail_kind AND m.state = 'queued' AND m.tries = 0
      AND m.due_at > clock_timestamp();
    IF FOUND THEN
      RETURN NULL;
    END IF;
  END IF;

  INSERT INTO latch.mail (id, kind, recipient, email_key, account_id, quiet_until, due_at)
  VALUES (mail_id, mail_kind, email, latch._login_key(email), account, clock_timestamp() + quiet_for,
          clock_timestamp() + v_wait)
  ON CONFLICT DO NOTHING
  RETURNING id INTO v_id;

  IF FOUND AND link_purpose IS NOT NULL THEN
    INSERT INTO latch.links (id, purpose, lifetime, expires_at)
    VALUES (v_id, link_purpose, v_lifetime, clock_timestamp() + v_lifetime);
  END IF;
  RETURN v_id;
END
$$;

COMMENT ON FUNCTION latch._queue_mail(text, text, uuid, text, interval, boolean, uuid) IS
  'Private. Queues a mail, with a link if a purpose is given, and returns its id. Null if the account has had enough '
  'of this kind: one in the quiet time, or else five an hour and one that waits. The mail policy limits mail that was '
  'asked for.';
REVOKE ALL ON FUNCTION latch._queue_mail(text, text, uuid, text, interval, boolean, uuid) FROM PUBLIC;
