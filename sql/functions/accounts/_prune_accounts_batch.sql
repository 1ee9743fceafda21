CREATE OR REPLACE FUNCTION latch._prune_accounts_batch(horizon timestamptz)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_batch CONSTANT integer := 5000;
  v_removed bigint := 0;
  v_count bigint;
BEGIN
  -- Each table gets a batch of its own, found through an index. Compare with horizon, never with the clock, or the
  -- caller's loop would not end.
  DELETE FROM latch.sessions WHERE id = ANY (ARRAY(
    SELECT s.id FROM latch.sessions s WHERE s.expires_at <= horizon
    ORDER BY s.expires_at LIMIT v_batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  -- A week is longer than any link or quiet time, and long enough to look into a dead mail.
  DELETE FROM latch.mail WHERE id = ANY (ARRAY(
    SELECT m.id FROM latch.mail m WHERE m.state <> 'queued' AND m.due_at <= horizon - interval '7 days'
    ORDER BY m.due_at LIMIT v_batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  -- These hold addresses, and where no server sends mail they would pile up with every sign-in.
  DELETE FROM latch.mail WHERE id = ANY (ARRAY(
    SELECT m.id FROM latch.mail m
    WHERE m.state = 'queued' AND m.kind = 'new_browser' AND m.due_at <= horizon - interval '7 days'
    ORDER BY m.due_at LIMIT v_batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  DELETE FROM latch.take_backs WHERE id = ANY (ARRAY(
    SELECT t.id FROM latch.take_backs t WHERE t.expires_at <= horizon
    ORDER BY t.expires_at LIMIT v_batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  DELETE FROM latch.former_emails WHERE id = ANY (ARRAY(
    SELECT f.id FROM latch.former_emails f WHERE f.left_at <= horizon - interval '30 days'
    ORDER BY f.left_at LIMIT v_batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  DELETE FROM latch.pending_sign_ins WHERE token_hash = ANY (ARRAY(
    SELECT p.token_hash FROM latch.pending_sign_ins p WHERE p.expires_at <= horizon
    ORDER BY p.expires_at LIMIT v_batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  DELETE FROM latch.challenges WHERE token_hash = ANY (ARRAY(
    SELECT c.token_hash FROM latch.challenges c WHERE c.expires_at <= horizon
    ORDER BY c.expires_at LIMIT v_batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  DELETE FROM latch.totp_enrolments WHERE session_id = ANY (ARRAY(
    SELECT e.session_id FROM latch.totp_enrolments e WHERE e.expires_at <= horizon
    ORDER BY e.expires_at LIMIT v_batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  RETURN v_removed + v_count;
END
$$;

COMMENT ON FUNCTION latch._prune_accounts_batch(timestamptz) IS
  'Private. Removes up to 5,000 rows that had expired at the horizon from each table of the accounts layer.';
REVOKE ALL ON FUNCTION latch._prune_accounts_batch(timestamptz) FROM PUBLIC;
