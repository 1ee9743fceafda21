CREATE OR REPLACE FUNCTION latch.key_for_email(email text, account_key text, just_chosen boolean DEFAULT false)
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_email_key text COLLATE "C" := latch._login_key(email);
  v_hash bytea := sha256(convert_to(account_key, 'UTF8'));
BEGIN
  IF num_nulls(account_key, just_chosen) > 0 THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'account_key or just_chosen is null', HINT = 'Pass a key that no other account has, such as shop:7.';
  END IF;

  -- Another app shows itself by its database user. If it shares the caller's, only its devices show it.
  IF just_chosen THEN
    INSERT INTO latch.unverified_accounts (key_hash)
    SELECT v_hash
    WHERE EXISTS (SELECT FROM latch.devices d WHERE d.login_key = v_email_key)
       OR EXISTS (SELECT FROM pg_roles u
                  WHERE u.rolcanlogin AND NOT u.rolsuper AND u.rolname <> session_user
                    AND (pg_has_role(u.oid, 'latch_app', 'USAGE') OR pg_has_role(u.oid, 'latch_server', 'USAGE'))
                    AND has_database_privilege(u.oid, current_database(), 'CONNECT'))
    ON CONFLICT DO NOTHING;
  END IF;

  IF EXISTS (SELECT FROM latch.unverified_accounts a WHERE a.key_hash = v_hash) THEN
    RETURN account_key;
  END IF;
  RETURN email;
END
$$;

COMMENT ON FUNCTION latch.key_for_email(text, text, boolean) IS
  'The login to count an account under, for an app that verifies no emails. account_key is one that no other account '
  'or app has, such as shop:7. Pass just_chosen when someone signs up with the email or changes to it, before you '
  'commit. If another database user may then call the gate, or the email has devices already, it may be someone '
  'else''s login, and the answer is account_key from then on. Otherwise it is the email, so older accounts keep their '
  'devices.';
REVOKE ALL ON FUNCTION latch.key_for_email(text, text, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.key_for_email(text, text, boolean) TO latch_app, latch_server;
