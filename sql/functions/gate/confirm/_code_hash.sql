CREATE OR REPLACE FUNCTION latch._code_hash(policy_name text, spelling text, code text)
RETURNS bytea
LANGUAGE sql STABLE
RETURN sha256(convert_to(
  translate(upper(left(code, 100) COLLATE "C"), E'OIL- \t\r\n\u00A0\u200B\u2010\u2011\u2013\u2014\u2212', '011')
    || ' ' || policy_name || ' ' || left(spelling, 320), 'UTF8'));

COMMENT ON FUNCTION latch._code_hash(text, text, text) IS
  'Private. The form in which a code is stored, however it was typed. The login is a salt, so that whoever copies the '
  'table must crack each code by itself.';
REVOKE ALL ON FUNCTION latch._code_hash(text, text, text) FROM PUBLIC;
