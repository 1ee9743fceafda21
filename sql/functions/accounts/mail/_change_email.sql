CREATE OR REPLACE FUNCTION latch._change_email(
  account latch.accounts, new_email text, take_back bigint DEFAULT NULL, keeps_devices boolean DEFAULT true)
RETURNS latch.accounts
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(new_email);
  v_old_twin text COLLATE "C" := latch._twin_key(account.email_key);
  v_changed latch.accounts;
BEGIN
  IF NOT latch._reserve_email(v_key, account.id) THEN
    RETURN NULL;
  END IF;
  BEGIN
    -- The gate's rows come first. A claim that holds a budget may be about to queue mail, and the foreign key would
    -- make it wait for an account whose unique key is changing. Factors are counted and sealed by the account's id.
    IF keeps_devices THEN
      PERFORM latch._move_login('login', account.email, new_email);
    ELSE
      -- To move these rows and then drop them would take their locks twice, and so out of order.
      PERFORM latch._reset_login(account.email, 'login');
      PERFORM latch._move_admin_records('login', account.email, new_email);
    END IF;
    UPDATE latch.accounts a SET email = new_email, email_key = v_key WHERE a.id = account.id RETURNING * INTO v_changed;
  EXCEPTION WHEN unique_violation THEN
    RETURN NULL; -- An import has just taken it.
  END;
  INSERT INTO latch.former_emails (account_id, left_at, began_at, email, email_key)
  SELECT account.id, moment, coalesce((latch._live_take_back(take_back)).signed_in_at, moment), account.email,
         account.email_key
  FROM clock_timestamp() moment;
  -- A return to an earlier email ends the links to those in between, which an intruder may hold.
  DELETE FROM latch.take_backs t
  WHERE t.account_id = account.id AND t.email <> new_email
    AND t.id > (SELECT min(e.id) FROM latch._take_backs_to(v_key) e WHERE e.email = new_email);

  -- Old sign-up links and invitations end too: they would work again now that the address has no account.
  PERFORM latch._end_links(ARRAY(
    SELECT l.id FROM latch.mail m JOIN latch.links l ON l.id = m.id
    WHERE m.account_id = account.id OR m.email_key = account.email_key
       OR m.email_key = v_old_twin AND m.account_id IS NULL));
  PERFORM latch._end_email_change(account.id);
  -- Mail to the old address must not stand for, or hold back, a mail that is owed to the new one.
  UPDATE latch.mail m
  SET quiet_until = NULL, due_at = CASE WHEN m.tries = 0 THEN least(m.due_at, clock_timestamp()) ELSE m.due_at END
  WHERE m.account_id = account.id AND (m.quiet_until IS NOT NULL OR m.state = 'queued' AND m.tries = 0);

  PERFORM latch._tell_owner(account, 'email_changed', take_back);
  PERFORM latch._mail_reset_link(v_changed, 'reset_forced') WHERE latch._awaits_reset(v_changed);
  RETURN v_changed;
END
$$;

COMMENT ON FUNCTION latch._change_email(latch.accounts, text, bigint, boolean) IS
  'Private. Gives a locked account another email, ends its links and tells the old address. Sessions and factors '
  'stay, and known devices and failures if keeps_devices. Null if another account has that email.';
REVOKE ALL ON FUNCTION latch._change_email(latch.accounts, text, bigint, boolean) FROM PUBLIC;
