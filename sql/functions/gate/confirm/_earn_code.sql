CREATE OR REPLACE FUNCTION latch._earn_code(rules latch.policies, spelling text, code_id uuid)
RETURNS text
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(spelling);
BEGIN
  PERFORM latch._lock_devices(rules.name, v_key);
  IF v_key IS NULL OR 3 <= (
    SELECT count(*) FROM latch.codes c
    WHERE (c.login_key, c.policy, c.login, c.kind) = (v_key, rules.name, spelling, 'earned')
      AND c.created_at > clock_timestamp() - interval '1 hour') THEN
    RETURN NULL;
  END IF;
  RETURN latch._new_code(rules, spelling, 'earned', code_id);
END
$$;

COMMENT ON FUNCTION latch._earn_code(latch.policies, text, uuid) IS
  'Private. A code for someone who gave the right password. Null if three from the last hour are still unused.';
REVOKE ALL ON FUNCTION latch._earn_code(latch.policies, text, uuid) FROM PUBLIC;
