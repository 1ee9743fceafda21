CREATE OR REPLACE FUNCTION latch._check_hash(stored_hash text, given_kind text)
RETURNS void
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_hash CONSTANT text := regexp_replace(stored_hash, '^imported:', '');
  v_bcrypt CONSTANT text[] := regexp_match(v_hash,
    '^(?:bcrypt\$|bcrypt_sha256\$|\{bcrypt\})?\$2[aby]\$(\d\d)\$[./A-Za-z0-9]{53}$');
  v_argon2 CONSTANT text[] := regexp_match(v_hash,
    '^(?:argon2|\{argon2[^}]*\})?\$argon2id?\$v=19\$((?:[mtp]=\d+,?){3})\$[^$]+\$[^$]+$');
  v_scrypt CONSTANT text[] := coalesce(
    regexp_match(v_hash, '^scrypt\$(\d+)\$[^$]*\$(\d+)\$(\d+)\$[^$]+$'),
    regexp_match(v_hash, '^scrypt:(\d+):(\d+):(\d+)\$[^$]*\$[^$]+$'));
  v_kind text;
  v_fits boolean;
BEGIN
  v_kind := regexp_replace(CASE
    WHEN v_bcrypt IS NOT NULL THEN 'bcrypt cost=' || v_bcrypt[1]
    WHEN v_argon2 IS NOT NULL THEN 'argon2id ' || v_argon2[1]
    WHEN v_scrypt IS NOT NULL THEN format('scrypt n=%s,r=%s,p=%s', v_scrypt[1], v_scrypt[2], v_scrypt[3])
  END, '=0+', '=', 'g');

  IF v_kind IS NOT NULL THEN
    -- The parameters may come in any order.
    v_fits := regexp_split_to_array(given_kind, '[ ,]') @> regexp_split_to_array(v_kind, '[ ,]')
      AND length(given_kind) = length(v_kind) AND split_part(given_kind, ' ', 1) = split_part(v_kind, ' ', 1);
  -- PBKDF2, as text or in ASP.NET's base64. Its cost depends on the decoded key, so only the kind's form is checked.
  ELSIF v_hash ~ '^pbkdf2[_:]sha\d+[$:]\d+\$[^$]*\$[^$]+$' OR v_hash ~ '^A[A-Za-z0-9+/]{59,}={0,2}$' THEN
    v_kind := 'pbkdf2-DIGEST i=ROUNDS';
    v_fits := given_kind ~ '^pbkdf2-sha(1|256|512) i=[1-9]\d*$';
  ELSE
    -- The value is not quoted, since it may be a password.
    RAISE invalid_parameter_value USING
      MESSAGE = 'that is not a password hash in a format that Latch reads',
      HINT = 'Pass an argon2, bcrypt, scrypt or PBKDF2 hash, or a null hash and kind for no password.';
  END IF;

  IF v_fits IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'hash_kind does not fit the hash', HINT = format('Pass %L.', v_kind);
  END IF;
END
$$;

COMMENT ON FUNCTION latch._check_hash(text, text) IS
  'Private. Error 22023 unless the hash has the outline of a format that the server reads, and the kind fits it. The '
  'server checks encodings and bounds.';
REVOKE ALL ON FUNCTION latch._check_hash(text, text) FROM PUBLIC;
