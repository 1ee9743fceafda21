CREATE OR REPLACE FUNCTION latch.force_reset(email text)
RETURNS SETOF latch.forced_reset_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_named(email);
  v_again boolean := latch._awaits_reset(v_account);
  v_result latch.forced_reset_result;
BEGIN
  -- A rehash in flight finds no hash to replace, and a comparison in flight has its attempt withdrawn below.
  UPDATE latch.accounts a SET password_hash = NULL, hash_kind = NULL, password_changed_at = clock_timestamp()
  WHERE a.id = v_account.id AND NOT v_again;
  -- On a second call every reset link is newer than the first, and the owner may be about to use one.
  PERFORM latch._revoke_access(v_account, NULL, CASE WHEN v_again THEN '{reset}' ELSE '{}' END::text[]);

  v_result.link := latch._mail_reset_link(v_account, 'reset_forced');
  v_result.factors_left := ARRAY(
    SELECT 'passkey' FROM latch.passkeys k WHERE k.account_id = v_account.id
    UNION SELECT f.kind FROM latch.factors f WHERE f.account_id = v_account.id
    UNION SELECT 'recovery' FROM latch.recovery_codes r WHERE r.account_id = v_account.id
    ORDER BY 1);
  PERFORM latch._log_action('force_reset', 'login', v_account.email,
                            jsonb_build_object('changed', NOT v_again, 'link', v_result.link));
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.force_reset(text) IS
  'Voids the password, ends sessions, devices, pending tokens and links, and mails the owner a reset link. Passkeys '
  'and other factors stay. Error P0002 if there is no such account.';
REVOKE ALL ON FUNCTION latch.force_reset(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.force_reset(text) TO latch_support, latch_admin;
