CREATE OR REPLACE FUNCTION latch.set_password_by_link(link uuid, new_hash text, new_kind text)
RETURNS SETOF latch.link_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_mail latch.mail := latch._spend_link(link, '{sign_up,invite,reset}');
  v_account latch.accounts;
  v_device text;
BEGIN
  IF v_mail.id IS NULL THEN
    RETURN;
  ELSIF v_mail.account_id IS NULL THEN
    v_account := latch._create_account(v_mail.recipient, new_hash, new_kind);
    IF v_account.id IS NULL THEN
      RETURN;
    END IF;
    PERFORM latch._revoke_access(v_account, NULL);
  ELSE
    SELECT * INTO v_account FROM latch.accounts a WHERE a.id = v_mail.account_id;
    PERFORM latch._replace_password(v_account, new_hash, new_kind, NULL);
    PERFORM latch._note_owner_is_back(v_account);
  END IF;
  v_device := latch.remember_device(v_account.email);
  IF v_account.awaits_first_sign_in THEN
    -- This browser is the account's first, so there is no earlier owner who could take it back.
    PERFORM latch._note_device_signed_in(v_account.email_key, v_device, NULL);
  ELSE
    PERFORM latch._expect_device(v_account.email_key, v_device);
  END IF;
  RETURN QUERY SELECT v_account.email COLLATE "default", v_device, NULL::text;
END
$$;

COMMENT ON FUNCTION latch.set_password_by_link(uuid, text, text) IS
  'Spends a sign-up, invite or reset link, sets the password and makes this browser a known device. No row if the '
  'link is not live.';
REVOKE ALL ON FUNCTION latch.set_password_by_link(uuid, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.set_password_by_link(uuid, text, text) TO latch_server;
