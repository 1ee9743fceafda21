CREATE OR REPLACE FUNCTION latch.take_account_back(link uuid, new_hash text, new_kind text)
RETURNS SETOF latch.link_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts;
  v_take_back latch.take_backs := latch._take_back_of_link(link);
  v_result latch.link_result;
BEGIN
  SELECT * INTO v_account FROM latch.accounts a WHERE a.id = v_take_back.account_id FOR NO KEY UPDATE;
  -- Read again under the lock: this link or an earlier one may have just been used.
  v_take_back := latch._take_back_of_link(link);
  IF v_take_back.id IS NULL THEN
    RETURN;
  END IF;
  v_account := latch._undo_since(v_account, v_take_back.signed_in_at, v_take_back.email);
  IF v_account.id IS NULL THEN
    RETURN;
  END IF;
  PERFORM latch._replace_password(v_account, new_hash, new_kind, NULL);
  PERFORM latch._note_owner_is_back(v_account);

  v_result.email := v_account.email;
  v_result.device_token := latch.remember_device(v_account.email);
  PERFORM latch._note_device_signed_in(v_account.email_key, v_result.device_token, NULL);
  PERFORM latch._disown_since(v_account, v_take_back.signed_in_at);
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.take_account_back(uuid, text, text) IS
  'Spends a take-back link: restores the email, removes the factors added since its sign-in, sets the password, ends '
  'all that the old one earned and makes this browser a known device. No row if the link is not live.';
REVOKE ALL ON FUNCTION latch.take_account_back(uuid, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.take_account_back(uuid, text, text) TO latch_server;
