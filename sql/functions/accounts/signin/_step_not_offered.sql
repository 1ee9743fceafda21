CREATE OR REPLACE FUNCTION latch._step_not_offered(pending_token text, step text)
RETURNS SETOF latch.sign_in_result
LANGUAGE plpgsql VOLATILE ROWS 1
AS $$
BEGIN
  RETURN QUERY
  SELECT r.* FROM latch.find_pending(pending_token) p, latch._refused_sign_in(p.account_id, p.email, 'not_offered') r
  WHERE step <> ALL (p.second_steps);
END
$$;

COMMENT ON FUNCTION latch._step_not_offered(text, text) IS
  'Private. The refusal of a live pending token that this step cannot complete. No row otherwise.';
REVOKE ALL ON FUNCTION latch._step_not_offered(text, text) FROM PUBLIC;
