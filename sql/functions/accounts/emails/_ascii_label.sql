CREATE OR REPLACE FUNCTION latch._ascii_label(label text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_digits CONSTANT text := 'abcdefghijklmnopqrstuvwxyz0123456789';
  v_plain text := regexp_replace(label COLLATE "C", E'[^\x01-\x7F]', '', 'g');
  v_result text := 'xn--' || v_plain || CASE WHEN v_plain = '' THEN '' ELSE '-' END;
  v_size integer := length(v_plain);
  v_code integer := 128;
  v_place integer := 0;
  v_bias integer := 72;
  v_next record;
  v_rest bigint;
  v_threshold integer;
BEGIN
  IF v_plain = label THEN
    RETURN label;
  ELSIF length(label) > 59 THEN
    RETURN NULL;
  END IF;

  -- The other characters are inserted into the plain ones, lowest first. One number says which, and where.
  FOR v_next IN
    WITH c AS (SELECT ascii(letter) AS code, at FROM string_to_table(label, NULL) WITH ORDINALITY t (letter, at))
    SELECT c.code, (SELECT count(*) FROM c earlier WHERE earlier.at < c.at AND earlier.code <= c.code) AS place
    FROM c WHERE c.code > 127 ORDER BY c.code, c.at
  LOOP
    v_size := v_size + 1;
    v_rest := (v_next.code - v_code) * v_size + v_next.place - v_place;
    FOR k IN 36..720 BY 36 LOOP
      v_threshold := least(greatest(k - v_bias, 1), 26);
      EXIT WHEN v_rest < v_threshold;
      v_result := v_result || substr(v_digits, (v_threshold + (v_rest - v_threshold) % (36 - v_threshold))::int + 1, 1);
      v_rest := (v_rest - v_threshold) / (36 - v_threshold);
    END LOOP;
    v_result := v_result || substr(v_digits, v_rest::int + 1, 1);
    v_bias := latch._punycode_bias((v_next.code - v_code) * v_size + v_next.place - v_place, v_size, v_place = 0);
    v_code := v_next.code;
    v_place := v_next.place + 1;
  END LOOP;
  RETURN CASE WHEN length(v_result) <= 63 THEN v_result END;
END
$$;

COMMENT ON FUNCTION latch._ascii_label(text) IS
  'Private. One label of a domain in ASCII, by Punycode (RFC 3492). Null if it is too long for DNS.';
REVOKE ALL ON FUNCTION latch._ascii_label(text) FROM PUBLIC;
