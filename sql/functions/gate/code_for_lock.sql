CREATE OR REPLACE FUNCTION latch.code_for_lock(attempt uuid)
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_attempt latch.attempt_log;
BEGIN
  SELECT t.* INTO v_attempt FROM latch._find_attempt(attempt) t, latch._lock_started_by(attempt)
  WHERE t.cleared_at IS NULL;
  IF NOT FOUND THEN
    RETURN NULL;
  END IF;
  PERFORM latch._lock_devices(v_attempt.policy, v_attempt.login_key);
  PERFORM FROM latch.codes c
  WHERE (c.login_key, c.policy, c.login, c.kind) = (v_attempt.login_key, v_attempt.policy, v_attempt.login, 'notice')
    AND c.created_at > clock_timestamp() - interval '24 hours';
  IF FOUND THEN
    RETURN NULL;
  END IF;
  RETURN latch._new_code(latch._policy_named(v_attempt.policy), v_attempt.login, 'notice', attempt);
END
$$;

COMMENT ON FUNCTION latch.code_for_lock(uuid) IS
  'Call off the request''s path when an attempt that latched has failed. Returns a code to mail with the news of the '
  'lock. Null unless the attempt started the policy''s longest pause or a block, or if the code of such a mail from '
  'the last day is still unused.';
REVOKE ALL ON FUNCTION latch.code_for_lock(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.code_for_lock(uuid) TO latch_app, latch_server;
