CREATE OR REPLACE FUNCTION latch._stop_counting_code(folded text, code_id uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- A row that is locked is being deleted anyway.
  DELETE FROM latch.codes WHERE code_hash = (
    SELECT c.code_hash FROM latch.codes c WHERE c.login_key = folded AND c.id = code_id AND c.kind <> 'copy'
    FOR UPDATE SKIP LOCKED);
END
$$;

COMMENT ON FUNCTION latch._stop_counting_code(text, uuid) IS
  'Private. Gives a code''s place in its allowance back, because its mail was not sent or has been acted on. Its '
  'copies stay good.';
REVOKE ALL ON FUNCTION latch._stop_counting_code(text, uuid) FROM PUBLIC;
