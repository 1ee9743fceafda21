CREATE OR REPLACE FUNCTION latch.ask_for_link(
  email text, purpose text, client_ip inet, device_tokens text[], return_to text DEFAULT NULL,
  login_salt text DEFAULT '')
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_typed text := btrim(email, E' \t\r\n');
  v_login text;
  v_account latch.accounts;
  v_claim latch.claim_result;
  v_mail record;
  v_link uuid;
BEGIN
  IF (purpose IN ('sign_up', 'reset', 'unlock')) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('no link has the purpose %L', left(purpose, 63)), HINT = 'Pass sign_up, reset or unlock.';
  ELSIF purpose = 'sign_up'
        AND NOT (latch._can_be_mailed(v_typed) AND latch._looks_like_email(latch._login_key(v_typed))) THEN
    SELECT false, 'invalid' INTO v_claim.compare, v_claim.outcome;
    RETURN NEXT latch._describe_claim(v_claim, latch._policy_named('mail'), 0, NULL);
    RETURN;
  END IF;

  -- This attempt is never cleared, so the mail policy's pause limits how often an email can be mailed.
  v_login := latch._login_for(email, login_salt);
  v_claim := latch._claim_mail(v_login, client_ip, device_tokens);
  RETURN NEXT v_claim;

  SELECT * INTO v_account FROM latch.accounts a WHERE a.email_key = latch._login_key(v_login);
  -- Whoever asks about an email that an account has just left may be an owner who was robbed of it.
  IF v_account.id IS NULL AND latch._is_held_for_take_back(latch._login_key(v_login), NULL) THEN
    PERFORM latch._remind_of_take_back(latch._login_key(v_login), v_claim);
    RETURN;
  END IF;

  -- Mail the stored address. The typed one may be a look-alike that belongs to someone else.
  SELECT m.kind, m.link, coalesce(v_account.email, v_typed) AS recipient INTO v_mail
  FROM (VALUES ('sign_up', false, 'sign_up',            'sign_up'),
               ('sign_up', true,  'already_registered', 'reset'),
               ('reset',   true,  'reset',              'reset'),
               ('unlock',  true,  'unlock',             'unlock')) m (asked, has_account, kind, link)
  WHERE m.asked = purpose AND m.has_account = (v_account.id IS NOT NULL) AND v_account.disabled_at IS NULL;

  IF FOUND AND v_claim.outcome <> 'invalid' THEN
    v_link := latch._queue_mail(v_mail.kind, v_mail.recipient, v_account.id, v_mail.link, NULL, request => v_claim);
    UPDATE latch.mail m SET return_to = ask_for_link.return_to
    WHERE m.id = v_link AND ask_for_link.return_to IS NOT NULL;
  END IF;
END
$$;

COMMENT ON FUNCTION latch.ask_for_link(text, text, inet, text[], text, text) IS
  'Counts a request for a sign_up, reset or unlock link under the mail policy, and queues the mail. Reset and unlock '
  'links go only to accounts. The link keeps return_to, which whoever asks can choose. Without a known device, the '
  'result is the same whoever the email belongs to. An account''s known devices pass a ban, share a quota of '
  'pair_limit requests, and need their address''s only when that is spent. The pause holds a link back only if the '
  'recipient has had their share of that purpose. The +tags of one mailbox have one share of sign-up mail, and the '
  'bare address has its own. Whoever has three unused unlock links gets one more every 4 hours, so an owner whose '
  'request is held back has one with 20 hours left. Once unlock mail is 10 seconds behind, only one waits for each '
  'account. login_salt is as for claim_password_attempt.';
REVOKE ALL ON FUNCTION latch.ask_for_link(text, text, inet, text[], text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.ask_for_link(text, text, inet, text[], text, text) TO latch_server;
