CREATE OR REPLACE FUNCTION latch._drop_recognition(policy_name text, folded text, only_spelling text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM latch._lock_devices(policy_name, folded);
  DELETE FROM latch.codes c
  WHERE (c.login_key, c.policy) = (folded, policy_name) AND (c.login = only_spelling) IS NOT FALSE;
  DELETE FROM latch.familiar_addresses f
  WHERE (f.login_key, f.policy) = (folded, policy_name) AND (f.login = only_spelling) IS NOT FALSE;
  DELETE FROM latch.devices WHERE id IN (
    SELECT d.id FROM latch.devices d
    WHERE (d.login_key, d.policy) = (folded, policy_name) AND (d.login = only_spelling) IS NOT FALSE
    ORDER BY d.id FOR UPDATE);
END
$$;

COMMENT ON FUNCTION latch._drop_recognition(text, text, text) IS
  'Private. Removes what a browser is recognised by: the codes, familiar addresses and devices of one spelling of a '
  'login, or of all if that is null.';
REVOKE ALL ON FUNCTION latch._drop_recognition(text, text, text) FROM PUBLIC;
