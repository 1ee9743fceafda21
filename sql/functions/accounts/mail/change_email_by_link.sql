CREATE OR REPLACE FUNCTION latch.change_email_by_link(link uuid, device_tokens text[])
RETURNS SETOF latch.link_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_mail latch.mail := latch._spend_link(link, '{email_change}');
  v_account latch.accounts;
  v_result latch.link_result;
BEGIN
  IF v_mail.id IS NULL THEN
    RETURN;
  END IF;
  SELECT * INTO v_account FROM latch.accounts a WHERE a.id = v_mail.account_id;
  v_account := latch._change_email(v_account, v_mail.recipient, v_mail.asker_take_back_id);
  IF v_account.id IS NOT NULL THEN
    v_result.email := v_account.email;
    v_result.device_token :=
      coalesce(latch._pick_device(v_account.email, device_tokens), latch.remember_device(v_account.email));
    RETURN NEXT v_result;
  END IF;
END
$$;

COMMENT ON FUNCTION latch.change_email_by_link(uuid, text[]) IS
  'Spends an email_change link, changes the email and makes this browser a known device. No row if the link is not '
  'live, or the address has been taken since. Sessions, factors, known devices, failures and a lockout exemption stay '
  'with the account. Guesses made earlier at the new address are dropped, and whoever registers the old one starts '
  'afresh. Attempts and attacks stay logged under the old email, which remove_account reaches for 30 days.';
REVOKE ALL ON FUNCTION latch.change_email_by_link(uuid, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.change_email_by_link(uuid, text[]) TO latch_server;
