CREATE OR REPLACE FUNCTION latch.enable_account(email text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_named(email);
  v_changed boolean := v_account.disabled_at IS NOT NULL;
BEGIN
  IF v_changed THEN
    -- Revoke again, in case a link was requested just as the account was being disabled.
    PERFORM latch._revoke_access(v_account, NULL);
    UPDATE latch.accounts a SET disabled_at = NULL WHERE a.id = v_account.id RETURNING * INTO v_account;
    PERFORM latch._mail_reset_link(v_account, 'reset_forced') WHERE latch._awaits_reset(v_account);
  END IF;
  PERFORM latch._log_action('enable_account', 'login', v_account.email, jsonb_build_object('changed', v_changed));
  RETURN v_changed;
END
$$;

COMMENT ON FUNCTION latch.enable_account(text) IS
  'Lets a disabled account sign in again, with no failures counted. False if it was not disabled; error P0002 if '
  'there is none.';
REVOKE ALL ON FUNCTION latch.enable_account(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.enable_account(text) TO latch_admin;
