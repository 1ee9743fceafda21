CREATE OR REPLACE FUNCTION latch._is_typo_of(typed text, meant text)
RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN abs(length(typed) - length(meant)) <= 2 AND EXISTS (
  SELECT FROM generate_series(0, length(meant)) head,
              LATERAL (SELECT greatest(0, greatest(length(typed), length(meant)) - head - 2) AS tail) rest
  WHERE left(typed, head) = left(meant, head) AND right(typed, tail) = right(meant, tail));

COMMENT ON FUNCTION latch._is_typo_of(text, text) IS
  'Private. Whether two logins differ in no more than two neighbouring characters.';
REVOKE ALL ON FUNCTION latch._is_typo_of(text, text) FROM PUBLIC;
