CREATE OR REPLACE FUNCTION latch.force_reset(
  email text, undo_since timestamptz DEFAULT NULL, keep_email boolean DEFAULT false)
RETURNS SETOF latch.forced_reset_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_named(email);
  v_again boolean := latch._awaits_reset(v_account);
  v_restored text;
  v_result latch.forced_reset_result;
BEGIN
  IF undo_since > clock_timestamp() THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the time to undo since is in the future', HINT = 'Give a time before the intruder signed in.';
  END IF;
  SELECT f.email INTO v_restored FROM latch.former_emails f
  WHERE f.account_id = v_account.id AND f.left_at >= undo_since AND NOT f.undone AND keep_email IS NOT TRUE
  ORDER BY f.left_at LIMIT 1;

  IF keep_email THEN
    UPDATE latch.former_emails f SET approved = true WHERE f.account_id = v_account.id;
  ELSIF email IS DISTINCT FROM v_restored THEN -- Naming that email vouches for it, but not for a look-alike.
    PERFORM latch._check_email_is_owners(v_account, email, undo_since);
  END IF;
  IF undo_since IS NOT NULL THEN
    PERFORM latch._check_support_may_undo(v_account, undo_since, keep_email);
    v_account := latch._undo_since(v_account, undo_since, coalesce(v_restored, v_account.email));
    IF v_account.id IS NULL THEN
      RAISE unique_violation USING
        MESSAGE = 'the email that the account had then now belongs to another',
        HINT = 'Give the account an email with set_email, and then keep that one.';
    END IF;
  END IF;

  -- A rehash in flight finds no hash to replace, and a comparison in flight has its attempt withdrawn below.
  UPDATE latch.accounts a SET password_hash = NULL, hash_kind = NULL, password_changed_at = clock_timestamp()
  WHERE a.id = v_account.id AND NOT v_again;
  -- On a second call every reset link is newer than the first, and the owner may be about to use one.
  PERFORM latch._revoke_access(v_account, NULL, CASE WHEN v_again THEN '{reset}' ELSE '{}' END::text[]);

  v_result.link := latch._mail_reset_link(v_account, 'reset_forced');
  v_result.factors_left := ARRAY(SELECT latch._factors_held(v_account.id));
  PERFORM latch._log_action('force_reset', 'login', v_account.email, jsonb_strip_nulls(jsonb_build_object(
    'changed', NOT v_again, 'link', v_result.link, 'undo_since', undo_since, 'keep_email', nullif(keep_email, false))));
  PERFORM latch._disown_since(v_account, undo_since);
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.force_reset(text, timestamptz, boolean) IS
  'Voids the password, ends sessions, devices, pending tokens and links, and mails the owner a reset link. With '
  'undo_since it first restores the email of that time and removes the factors added since; error 42501 if support '
  'would undo more than a live take-back link could. Error 55000 if it leaves a recent change of email in place, '
  'unless keep_email says that the present email is right. Error P0002 if there is no such account.';
REVOKE ALL ON FUNCTION latch.force_reset(text, timestamptz, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.force_reset(text, timestamptz, boolean) TO latch_support, latch_admin;
