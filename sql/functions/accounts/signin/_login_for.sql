CREATE OR REPLACE FUNCTION latch._login_for(email text)
RETURNS text
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._account_key(latch._login_key(email));
BEGIN
  -- Each spelling's failures expire by themselves. A real account is always claimed under one spelling, so an
  -- unknown email must be too, or the length of its pauses would show that it has no account.
  RETURN coalesce((SELECT a.email FROM latch.accounts a WHERE a.email_key = v_key),
                  CASE WHEN latch._login_key(coalesce(v_key, '')) = v_key THEN v_key ELSE email END);
END
$$;

COMMENT ON FUNCTION latch._login_for(text) IS
  'Private. The one spelling that an email is claimed under: the stored one, or the folded one if nobody has it.';
REVOKE ALL ON FUNCTION latch._login_for(text) FROM PUBLIC;
