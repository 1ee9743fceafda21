CREATE OR REPLACE FUNCTION latch.disable_account(email text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_named(email);
  v_changed boolean := v_account.disabled_at IS NULL;
BEGIN
  UPDATE latch.accounts a SET disabled_at = clock_timestamp() WHERE a.id = v_account.id AND v_changed;
  PERFORM latch._revoke_access(v_account, NULL);
  DELETE FROM latch.take_backs t WHERE t.account_id = v_account.id;
  PERFORM latch._log_action('disable_account', 'login', v_account.email, jsonb_build_object('changed', v_changed));
  RETURN v_changed;
END
$$;

COMMENT ON FUNCTION latch.disable_account(text) IS
  'Stops an account from signing in, and ends its sessions, links, take-backs, devices and pending tokens. '
  'False if it was disabled already; error P0002 if there is none.';
REVOKE ALL ON FUNCTION latch.disable_account(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.disable_account(text) TO latch_admin;
