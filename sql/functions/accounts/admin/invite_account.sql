CREATE OR REPLACE FUNCTION latch.invite_account(email text)
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(email);
  v_link text;
BEGIN
  IF latch._can_be_mailed(email) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'that is not an address that mail can reach',
      HINT = 'Pass one address, such as name@example.com, with no spaces.';
  ELSIF NOT latch._reserve_email(v_key, NULL) THEN
    RAISE unique_violation USING
      MESSAGE = 'that email already has an account', HINT = 'Spellings that fold alike are one email.';
  END IF;

  PERFORM FROM latch.mail m JOIN latch.links l ON l.id = m.id
  WHERE m.email_key IN (v_key, latch._twin_key(v_key)) AND l.purpose = 'invite'
    AND (m.state = 'queued' OR m.state = 'sent' AND l.expires_at > clock_timestamp());
  v_link := CASE WHEN FOUND THEN 'queued_again' ELSE 'queued' END;
  IF latch._queue_mail('invitation', email, NULL, 'invite', NULL) IS NULL THEN
    v_link := 'just_queued';
  END IF;
  PERFORM latch._log_action('invite_account', 'login', email, jsonb_build_object('link', v_link));
  RETURN v_link;
END
$$;

COMMENT ON FUNCTION latch.invite_account(text) IS
  'Mails a link that makes an account, even where sign-up is off. Returns queued, queued_again (an earlier one still '
  'works) or just_queued (in the last minute). Error 22023 if the email is not one, 23505 if it has an account.';
REVOKE ALL ON FUNCTION latch.invite_account(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.invite_account(text) TO latch_admin;
