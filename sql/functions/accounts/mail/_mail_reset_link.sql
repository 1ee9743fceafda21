CREATE OR REPLACE FUNCTION latch._mail_reset_link(account latch.accounts, mail_kind text)
RETURNS text
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  IF account.disabled_at IS NOT NULL THEN
    RETURN 'disabled';
  END IF;

  -- The quiet minute absorbs a second click. A mail that died, or whose link has ended, must hold nothing back.
  UPDATE latch.mail m SET quiet_until = NULL
  WHERE m.account_id = account.id AND m.kind = mail_kind AND m.quiet_until IS NOT NULL
    AND (m.state = 'dead' OR NOT EXISTS (SELECT FROM latch.links l WHERE l.id = m.id));
  IF latch._queue_mail(mail_kind, account.email, account.id, 'reset', '1 minute') IS NULL THEN
    RETURN 'just_queued';
  END IF;
  RETURN 'queued';
END
$$;

COMMENT ON FUNCTION latch._mail_reset_link(latch.accounts, text) IS
  'Private. Queues an operator''s reset link for a locked account, outside the mail policy, which strangers can '
  'spend. Returns queued, just_queued or disabled.';
REVOKE ALL ON FUNCTION latch._mail_reset_link(latch.accounts, text) FROM PUBLIC;
