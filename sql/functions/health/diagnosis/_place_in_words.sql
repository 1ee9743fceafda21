CREATE OR REPLACE FUNCTION latch._place_in_words(place text, signed_in boolean)
RETURNS text
LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
  RETURN place || CASE signed_in WHEN true THEN ', which it has signed in from,'
                                 WHEN false THEN ', which it has been tried from,' ELSE '' END;
END
$$;

COMMENT ON FUNCTION latch._place_in_words(text, boolean) IS
  'Private. An address or network as the subject of a sentence, with how a login has used it if that is known.';
REVOKE ALL ON FUNCTION latch._place_in_words(text, boolean) FROM PUBLIC;
