CREATE OR REPLACE FUNCTION latch._revoke_access(
  account latch.accounts, kept_session uuid, kept_links text[] DEFAULT '{}')
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- The links are about to end, so lift the pause on mail to let the owner ask for another. It comes before the
  -- login's devices, as in a request for an unlock mail.
  PERFORM latch._drop_budgets('mail', account.email_key);
  PERFORM latch._reset_login(account.email, 'login');
  UPDATE latch.accounts a SET access_revoked_at = clock_timestamp() WHERE a.id = account.id AND kept_session IS NULL;
  DELETE FROM latch.pending_sign_ins p WHERE p.account_id = account.id;
  PERFORM latch._end_sessions(account.id, kept_session);
  DELETE FROM latch.totp_enrolments e WHERE e.session_id = kept_session;
  DELETE FROM latch.challenges c WHERE c.session_id = kept_session;

  -- Lock mail before its links. Pruning does the same, so the two cannot deadlock.
  PERFORM FROM latch.mail m JOIN latch.links l ON l.id = m.id WHERE m.email_key = account.email_key
  ORDER BY m.id FOR NO KEY UPDATE OF m;
  UPDATE latch.mail m SET state = 'cancelled'
  WHERE m.email_key = account.email_key AND m.state IN ('queued', 'dead')
    AND EXISTS (SELECT FROM latch.links l WHERE l.id = m.id AND l.purpose <> ALL (kept_links));
  UPDATE latch.mail m SET state = 'cancelled'
  WHERE m.account_id = account.id AND m.kind = 'sign_in_code' AND m.state IN ('queued', 'dead');
  DELETE FROM latch.links l USING latch.mail m
  WHERE m.id = l.id AND m.email_key = account.email_key AND l.purpose <> ALL (kept_links);
  PERFORM latch._end_email_change(account.id);
END
$$;

COMMENT ON FUNCTION latch._revoke_access(latch.accounts, uuid, text[]) IS
  'Private. Ends what an earlier password earned: devices, familiar addresses, codes, open attempts, pending tokens, '
  'links, and every session but one. Second factors, take-backs and links with a kept purpose are left alone.';
REVOKE ALL ON FUNCTION latch._revoke_access(latch.accounts, uuid, text[]) FROM PUBLIC;
