CREATE OR REPLACE FUNCTION latch._remind_of_take_back(folded text, request latch.claim_result)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_held record;
  v_id uuid;
BEGIN
  -- Skip an account whose email is changing. If it is being taken back, it needs the budget that this request holds.
  SELECT t.id, t.account_id, t.email, f.left_at INTO v_held
  FROM latch._take_backs_to(folded) t
  JOIN latch.former_emails f ON f.account_id = t.account_id AND f.email = t.email AND f.left_at >= t.signed_in_at
  JOIN latch.accounts a ON a.id = t.account_id
  ORDER BY t.signed_in_at = f.began_at DESC, t.id, f.id LIMIT 1 FOR KEY SHARE OF a SKIP LOCKED;
  IF FOUND THEN
    -- A reminder of a later link may have gone to the intruder, so it holds nothing back.
    UPDATE latch.mail m SET quiet_until = NULL
    WHERE m.account_id = v_held.account_id AND m.kind = 'email_changed' AND m.quiet_until IS NOT NULL
      AND m.take_back_id > v_held.id;
    v_id := latch._queue_mail('email_changed', v_held.email, v_held.account_id, NULL, '1 day', request => request);
    UPDATE latch.mail m SET take_back_id = v_held.id, queued_at = v_held.left_at WHERE m.id = v_id;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._remind_of_take_back(text, latch.claim_result) IS
  'Private. Mails an email that is held for a take-back the notice of its change again, with the link. Once a day at '
  'most.';
REVOKE ALL ON FUNCTION latch._remind_of_take_back(text, latch.claim_result) FROM PUBLIC;
