CREATE OR REPLACE FUNCTION latch.login_for(email text)
RETURNS text
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_key text COLLATE "C" := latch.login_key(email);
BEGIN
  -- Spellings age apart. Were an unknown email claimed as typed, a revealed pause would tell it from a real one.
  RETURN coalesce((SELECT a.email FROM latch.accounts a WHERE a.email_key = v_key),
                  CASE WHEN latch.login_key(coalesce(v_key, '')) = v_key THEN v_key ELSE email END);
END
$$;

COMMENT ON FUNCTION latch.login_for(text) IS
  'Private. The one spelling that an email is claimed under: the stored one, or the folded one if nobody has it.';
REVOKE ALL ON FUNCTION latch.login_for(text) FROM PUBLIC;
