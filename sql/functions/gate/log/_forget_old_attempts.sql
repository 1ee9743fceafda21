CREATE OR REPLACE FUNCTION latch._forget_old_attempts(folded text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- Only erasure waits for rows this old, so they stand outside the lock order. Erasures of one login take turns.
  PERFORM pg_advisory_xact_lock(hashtext('latch erasure'), hashtext(folded));
  DELETE FROM latch.attempt_log t WHERE t.login_key = folded AND t.at < statement_timestamp() - interval '10 minutes';
END
$$;

COMMENT ON FUNCTION latch._forget_old_attempts(text) IS
  'Private. Erases the attempts of a login that closed long ago, under every policy. Call it before taking any lock: '
  'a login under attack may have very many.';
REVOKE ALL ON FUNCTION latch._forget_old_attempts(text) FROM PUBLIC;
