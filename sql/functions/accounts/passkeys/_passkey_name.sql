CREATE OR REPLACE FUNCTION latch._passkey_name(typed text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
  RETURN coalesce(nullif(left(btrim(typed), 60), ''), 'Passkey');
END
$$;

COMMENT ON FUNCTION latch._passkey_name(text) IS
  'Private. A passkey''s name as it is stored: trimmed, at most 60 characters, and never empty.';
REVOKE ALL ON FUNCTION latch._passkey_name(text) FROM PUBLIC;
