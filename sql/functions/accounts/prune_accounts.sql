CREATE OR REPLACE FUNCTION latch.prune_accounts()
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_batch CONSTANT integer := 5000;
  v_removed bigint;
BEGIN
  WITH sessions AS (
    DELETE FROM latch.sessions WHERE id = ANY (ARRAY(
      SELECT id FROM latch.sessions WHERE expires_at <= now() LIMIT v_batch FOR UPDATE SKIP LOCKED)) RETURNING 1
  ), pending AS (
    DELETE FROM latch.pending_sign_ins WHERE token_hash = ANY (ARRAY(
      SELECT token_hash FROM latch.pending_sign_ins
      WHERE expires_at <= now() LIMIT v_batch FOR UPDATE SKIP LOCKED)) RETURNING 1
  ), challenges AS (
    DELETE FROM latch.challenges WHERE token_hash = ANY (ARRAY(
      SELECT token_hash FROM latch.challenges
      WHERE expires_at <= now() LIMIT v_batch FOR UPDATE SKIP LOCKED)) RETURNING 1
  ), enrolments AS (
    DELETE FROM latch.totp_enrolments WHERE session_id = ANY (ARRAY(
      SELECT session_id FROM latch.totp_enrolments
      WHERE expires_at <= now() LIMIT v_batch FOR UPDATE SKIP LOCKED)) RETURNING 1
  ), mail AS (
    -- A week is longer than any link or quiet time, and long enough to look into a dead mail.
    DELETE FROM latch.mail WHERE id = ANY (ARRAY(
      SELECT id FROM latch.mail WHERE state <> 'queued' AND due_at <= now() - interval '7 days'
      LIMIT v_batch FOR UPDATE SKIP LOCKED)) RETURNING 1
  )
  SELECT count(*) INTO v_removed
  FROM (TABLE sessions UNION ALL TABLE pending UNION ALL TABLE challenges
        UNION ALL TABLE enrolments UNION ALL TABLE mail) removed;
  RETURN v_removed;
END
$$;

COMMENT ON FUNCTION latch.prune_accounts() IS
  'What prune is to the gate: removes one batch of expired rows from the accounts layer. Repeat until it returns 0.';
REVOKE ALL ON FUNCTION latch.prune_accounts() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prune_accounts() TO latch_server, latch_admin;
