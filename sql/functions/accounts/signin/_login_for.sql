CREATE OR REPLACE FUNCTION latch._login_for(email text, salt text DEFAULT '')
RETURNS text
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._account_key(latch._login_key(email));
BEGIN
  -- Each spelling's failures expire by themselves. A real account is always claimed under one spelling, so an
  -- unknown email must be too, or the length of its pauses would show that it has no account.
  RETURN coalesce((SELECT a.email FROM latch.accounts a WHERE a.email_key = v_key), CASE
    WHEN v_key IS NULL THEN ''
    WHEN latch._looks_like_email(v_key) AND latch._login_key(v_key) = v_key THEN v_key
    -- This may be a password in the wrong field. Its digest is counted like any login, so the answers are the same.
    -- The salt is not in the database, so a copy of that cannot be used to test guesses at the text.
    ELSE 'not an email ' || left(encode(sha256(convert_to(concat(salt, v_key), 'UTF8')), 'hex'), 16) END);
END
$$;

COMMENT ON FUNCTION latch._login_for(text, text) IS
  'Private. The one spelling that typed text is claimed under: an account''s stored email, a folded email that nobody '
  'has, or a salted digest of any other text.';
REVOKE ALL ON FUNCTION latch._login_for(text, text) FROM PUBLIC;
