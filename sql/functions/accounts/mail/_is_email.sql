CREATE OR REPLACE FUNCTION latch._is_email(email text)
RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN length(email) <= 320
  AND email COLLATE "C" ~ '^[^@]+@[^@]+$'
  AND email COLLATE "C" !~ E'[\x01-\x20\x7F-\u00A0\u2028\u2029<>(),;:"\\\\[\\]]';

COMMENT ON FUNCTION latch._is_email(text) IS
  'Private. Whether text is one plain address: an @ between two parts, with no space, control or list character.';
REVOKE ALL ON FUNCTION latch._is_email(text) FROM PUBLIC;
