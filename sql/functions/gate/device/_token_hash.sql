CREATE OR REPLACE FUNCTION latch._token_hash(token text)
RETURNS bytea
LANGUAGE sql STABLE
RETURN sha256(convert_to(left(token, 100), 'UTF8'));

COMMENT ON FUNCTION latch._token_hash(text) IS
  'Private. The form in which tokens are stored.';
REVOKE ALL ON FUNCTION latch._token_hash(text) FROM PUBLIC;
