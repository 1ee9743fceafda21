CREATE OR REPLACE FUNCTION latch._grant_code_request(rules latch.policies, spelling text, code_id uuid)
RETURNS text
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(spelling);
  -- As many as start the mail policy's first pause: three, as shipped.
  v_share bigint := (SELECT min(n) FROM unnest((latch._policy_named('mail')).delays) WITH ORDINALITY d (pause, n)
                     WHERE pause > '0');
BEGIN
  PERFORM latch._lock_devices(rules.name, v_key);
  PERFORM FROM latch.codes c
  WHERE (c.login_key, c.policy, c.login, c.kind) = (v_key, rules.name, spelling, 'requested')
    AND c.created_at > clock_timestamp() - interval '24 hours'
  HAVING count(*) >= v_share AND max(c.created_at) > clock_timestamp() - interval '4 hours';
  RETURN CASE WHEN NOT FOUND THEN latch._new_code(rules, spelling, 'requested', code_id) END;
END
$$;

COMMENT ON FUNCTION latch._grant_code_request(latch.policies, text, uuid) IS
  'Private. A code that anyone may ask for. Whoever has their share of unused ones gets one more every 4 hours, and '
  'null otherwise. Only the owner can use a code, so this bounds the mail that strangers cause.';
REVOKE ALL ON FUNCTION latch._grant_code_request(latch.policies, text, uuid) FROM PUBLIC;
