CREATE OR REPLACE FUNCTION latch.send_reset_link(email text)
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_named(email);
  v_link text;
BEGIN
  IF v_account.email_key <> latch._account_key(latch._login_key(email)) THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'that is a former email of the account, and the link would go to its present one',
      HINT = 'Give the present email if it is right. If it is not, force a reset.';
  END IF;
  v_link := latch._mail_reset_link(v_account, 'reset');
  PERFORM latch._log_action('send_reset_link', 'login', v_account.email, jsonb_build_object('link', v_link));
  RETURN v_link;
END
$$;

COMMENT ON FUNCTION latch.send_reset_link(text) IS
  'Mails the owner a reset link, whatever the mail policy has counted, and changes nothing else. Returns queued, '
  'just_queued (in the last minute) or disabled. Error P0002 if there is no such account, 55000 for a former email.';
REVOKE ALL ON FUNCTION latch.send_reset_link(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.send_reset_link(text) TO latch_support, latch_admin;
