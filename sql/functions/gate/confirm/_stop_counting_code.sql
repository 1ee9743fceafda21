CREATE OR REPLACE FUNCTION latch._stop_counting_code(folded text, code_id uuid, was_used boolean DEFAULT false)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- A row that is locked is being deleted anyway.
  WITH gone AS (
    DELETE FROM latch.codes WHERE code_hash = (
      SELECT c.code_hash FROM latch.codes c WHERE c.login_key = folded AND c.id = code_id AND c.kind <> 'copy'
      FOR UPDATE SKIP LOCKED)
    RETURNING kind, created_at, policy)
  INSERT INTO latch.used_requests (asked_at, policy)
  SELECT g.created_at, g.policy FROM gone g WHERE was_used AND g.kind = 'requested';
END
$$;

COMMENT ON FUNCTION latch._stop_counting_code(text, uuid, boolean) IS
  'Private. Gives a code''s place in its allowance back, because its mail was not sent or has been acted on. Its '
  'copies stay good.';
REVOKE ALL ON FUNCTION latch._stop_counting_code(text, uuid, boolean) FROM PUBLIC;
