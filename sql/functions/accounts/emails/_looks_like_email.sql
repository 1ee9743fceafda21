CREATE OR REPLACE FUNCTION latch._looks_like_email(folded text)
RETURNS boolean
LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
  RETURN latch._is_email(folded) AND folded COLLATE "C" ~
    E'^[^@]+@([a-z0-9\u00A1-\U0010FFFF-]+[.])+([a-z\u00A1-\U0010FFFF]{2,}|xn--[a-z0-9-]+)$';
END
$$;

COMMENT ON FUNCTION latch._looks_like_email(text) IS
  'Private. Whether folded text has a name, an @ and a domain that ends in a dot and letters. Other text may be a '
  'password in the wrong field, since many have an @.';
REVOKE ALL ON FUNCTION latch._looks_like_email(text) FROM PUBLIC;
