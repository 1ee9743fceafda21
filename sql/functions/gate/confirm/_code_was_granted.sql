CREATE OR REPLACE FUNCTION latch._code_was_granted(folded text, code_id uuid)
RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN EXISTS (SELECT FROM latch.codes c WHERE c.login_key = folded AND c.id = code_id);
END
$$;

COMMENT ON FUNCTION latch._code_was_granted(text, uuid) IS
  'Private. Whether this login has an unused code with this id.';
REVOKE ALL ON FUNCTION latch._code_was_granted(text, uuid) FROM PUBLIC;
