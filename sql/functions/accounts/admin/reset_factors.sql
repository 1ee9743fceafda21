CREATE OR REPLACE FUNCTION latch.reset_factors(email text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_named(email);
BEGIN
  -- Whoever holds the lost factor may also hold a session or a known device.
  PERFORM latch._revoke_access(v_account, NULL);
  DELETE FROM latch.passkeys k WHERE k.account_id = v_account.id;
  DELETE FROM latch.factors f WHERE f.account_id = v_account.id;
  PERFORM latch._settle_factors(v_account.id);
  PERFORM latch._reset_login(v_account.id::text, p.name)
  FROM latch.policies p WHERE p.name IN ('pin', 'recovery', 'totp') ORDER BY p.name;
  PERFORM latch._tell_owner(v_account, 'factors_reset');
  -- The link of a forced reset has just ended with the others, and its owner still needs one.
  PERFORM latch._mail_reset_link(v_account, 'reset_forced') WHERE latch._awaits_reset(v_account);
  PERFORM latch._log_action('reset_factors', 'login', v_account.email, NULL);
END
$$;

COMMENT ON FUNCTION latch.reset_factors(text) IS
  'Removes passkeys, TOTP, recovery codes, the PIN and their locks, ends sessions, links and devices, and mails the '
  'owner. After a forced reset, it replaces the reset link that it ends. Error P0002 if there is no such account.';
REVOKE ALL ON FUNCTION latch.reset_factors(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.reset_factors(text) TO latch_admin;
