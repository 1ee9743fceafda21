CREATE OR REPLACE FUNCTION latch.add_account(email text, password_hash text, hash_kind text)
RETURNS uuid
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  -- ! is how Django, and so an import, marks an account without a password.
  v_has_password CONSTANT boolean := password_hash !~ '^(!|$)';
  v_id uuid;
BEGIN
  IF latch._is_email(email) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'that is not an email address', HINT = 'Pass one address, such as name@example.com, with no spaces.';
  END IF;

  v_id := (latch._create_account(email, CASE WHEN v_has_password THEN password_hash END,
                                 CASE WHEN v_has_password THEN coalesce(hash_kind, '') END)).id;
  IF v_id IS NULL THEN
    RAISE unique_violation USING
      MESSAGE = 'that email already has an account', HINT = 'Spellings that fold alike are one email.';
  END IF;
  -- Checked last, so that a taken email is 23505 whatever the hash.
  IF v_has_password THEN
    PERFORM latch._check_hash(password_hash, hash_kind);
  END IF;
  PERFORM latch._log_action('add_account', 'login', email, NULL);
  RETURN v_id;
END
$$;

COMMENT ON FUNCTION latch.add_account(text, text, text) IS
  'Makes an account, with no password if the hash is null, empty or !. Error 22023 if the email or the hash is not '
  'one, or the kind does not fit; 23505 if any spelling of the email is taken.';
REVOKE ALL ON FUNCTION latch.add_account(text, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.add_account(text, text, text) TO latch_server, latch_admin;
