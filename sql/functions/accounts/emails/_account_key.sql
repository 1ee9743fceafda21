CREATE OR REPLACE FUNCTION latch._account_key(email_key text)
RETURNS text
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_typed text COLLATE "C" := email_key;
  v_twin text COLLATE "C" := latch._twin_key(email_key);
BEGIN
  IF v_twin IS NULL THEN
    RETURN v_typed;
  END IF;
  -- The form that was typed goes first, because a database may hold an account under each.
  RETURN coalesce(
    (SELECT a.email_key FROM latch.accounts a WHERE a.email_key IN (v_typed, v_twin)
     ORDER BY a.email_key = v_twin LIMIT 1),
    least(v_typed, v_twin));
END
$$;

COMMENT ON FUNCTION latch._account_key(text) IS
  'Private. The key to look a folded email up by: that of its account, whichever form of the domain is stored. If it '
  'has none, both forms still get one key.';
REVOKE ALL ON FUNCTION latch._account_key(text) FROM PUBLIC;
