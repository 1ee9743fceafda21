CREATE OR REPLACE FUNCTION latch.set_email(email text, new_email text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_named(email);
BEGIN
  IF latch._can_be_mailed(new_email) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the new email is not an address that mail can reach',
      HINT = 'Pass one address, such as name@example.com, with no spaces.';
  ELSIF new_email = v_account.email THEN
    RETURN false;
  END IF;
  -- A link that an intruder holds would undo this.
  DELETE FROM latch.take_backs t WHERE t.account_id = v_account.id AND t.email <> new_email;
  IF (latch._change_email(v_account, new_email)).id IS NULL THEN
    RAISE unique_violation USING
      MESSAGE = 'the new email already has an account', HINT = 'Spellings that fold alike are one email.';
  END IF;
  UPDATE latch.former_emails f SET approved = true WHERE f.account_id = v_account.id;
  PERFORM latch._log_action('set_email', 'login', new_email, jsonb_build_object('old_login', v_account.email));
  RETURN true;
END
$$;

COMMENT ON FUNCTION latch.set_email(text, text) IS
  'Changes an account''s email at once, ends its links, even take-backs to another email, and tells the old address. '
  'False if it is that already. Error P0002 if there is no such account, 22023 if the new email is not one, 23505 if '
  'it is taken. What stays with the account is as for change_email_by_link.';
REVOKE ALL ON FUNCTION latch.set_email(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.set_email(text, text) TO latch_admin;
