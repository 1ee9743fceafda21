CREATE OR REPLACE FUNCTION latch._can_be_mailed(email text)
RETURNS boolean
LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
  -- The last test is for an empty label, and for the ideographic full stops that a relay would read as dots.
  RETURN latch._is_email(email) AND octet_length(email) <= 254
    AND email COLLATE "C" !~ E'[\u1680\u2000-\u200A\u202F\u205F\u3000]'
    AND split_part(email, '@', 2) COLLATE "C" !~ E'^[.]|[.][.]|[.]$|[\u3002\uFF61]';
END
$$;

COMMENT ON FUNCTION latch._can_be_mailed(text) IS
  'Private. Whether an email is one that SMTP can carry, so that a sign-up is not promised mail that cannot go.';
REVOKE ALL ON FUNCTION latch._can_be_mailed(text) FROM PUBLIC;
