CREATE OR REPLACE FUNCTION latch.add_account(email text, password_hash text, hash_kind text)
RETURNS uuid
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_id uuid;
BEGIN
  IF latch._is_email(email) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'that is not an email address', HINT = 'Pass one address, such as name@example.com, with no spaces.';
  END IF;

  v_id := (latch._create_account(email, password_hash, hash_kind)).id;
  IF v_id IS NULL THEN
    RAISE unique_violation USING
      MESSAGE = 'that email already has an account', HINT = 'Spellings that fold alike are one email.';
  END IF;
  PERFORM latch._log_action('add_account', 'login', email, NULL);
  RETURN v_id;
END
$$;

COMMENT ON FUNCTION latch.add_account(text, text, text) IS
  'Makes an account. Error 22023 if the email is not one; 23505 if any spelling of it is taken.';
REVOKE ALL ON FUNCTION latch.add_account(text, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.add_account(text, text, text) TO latch_server, latch_admin;
