CREATE OR REPLACE FUNCTION latch._drop_spelling(rules latch.policies, login text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(login);
  v_device bigint;
BEGIN
  FOR v_device IN
    SELECT b.device_id FROM latch.budgets b WHERE b.login_key = v_key AND b.policy = rules.name ORDER BY b.device_id
  LOOP
    PERFORM latch._drop_failures(rules, login, v_device);
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._drop_spelling(latch.policies, text) IS
  'Private. Takes the failures of one exact spelling out of every budget of its login.';
REVOKE ALL ON FUNCTION latch._drop_spelling(latch.policies, text) FROM PUBLIC;
