CREATE OR REPLACE FUNCTION latch._login_key(login text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_key text COLLATE "C" := login;
BEGIN
  IF octet_length(v_key) <= 256 AND octet_length(v_key) = length(v_key) THEN
    -- Short ASCII, which is nearly every login, needs none of the work below.
    RETURN nullif(lower(btrim(v_key, E' \t\n\x0B\f\r')), '');
  END IF;

  IF v_key IS NULL THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the login is null',
      HINT = 'Pass the account''s stored email, or the text that was typed if nobody matches.';
  END IF;

  -- Check the length first, because normalising takes quadratic time on a run of combining marks.
  IF octet_length(v_key) > 4 * 320 OR length(v_key) > 320 THEN
    RETURN NULL;
  END IF;

  -- Remove invisible characters: Unicode's Default_Ignorable_Code_Point.
  v_key := regexp_replace(v_key,
    E'[\u00AD\u034F\u061C\u115F\u1160\u17B4\u17B5\u180B-\u180F\u200B-\u200F\u202A-\u202E\u2060-\u206F\u3164'
     '\uFE00-\uFE0F\uFEFF\uFFA0\uFFF0-\uFFF8\U0001BCA0-\U0001BCA3\U0001D173-\U0001D17A\U000E0000-\U000E0FFF]', '', 'g');
  -- Fold case in ICU's root locale, whatever the database's is. Lower, upper and lower again also makes a sharp s
  -- equal to ss, and the two forms of sigma equal.
  v_key := normalize(lower(upper(lower(normalize(v_key, NFKC) COLLATE "und-x-icu"))), NFKC);
  -- Trim Unicode's White_Space. NFKC has already turned the rest of that list into plain spaces.
  v_key := btrim(v_key, E' \t\n\x0B\f\r\u0085\u1680\u2028\u2029');

  -- NFKC can grow a login past what an index holds. No folded login has capitals, so none can pose as a digest.
  IF octet_length(v_key) > 256 THEN
    RETURN 'SHA256:' || encode(sha256(convert_to(v_key, 'UTF8')), 'hex');
  END IF;
  RETURN nullif(v_key, '');
END
$$;

COMMENT ON FUNCTION latch._login_key(text) IS
  'Private. What all spellings of a login share. Null if it is blank or over 320 characters; error 22023 if it is '
  'null.';
REVOKE ALL ON FUNCTION latch._login_key(text) FROM PUBLIC;
