CREATE OR REPLACE FUNCTION latch._unicode_label(label text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_parts text[] := regexp_match(label COLLATE "C", '^xn--(?:(.+)-)?([a-z0-9]+)$');
  v_result text := coalesce(v_parts[1], '');
  v_code bigint := 128;
  v_place bigint := 0;
  v_bias integer := 72;
  v_number bigint := 0;
  v_weight bigint := 1;
  v_k integer := 36;
  v_letter text;
  v_digit integer;
  v_threshold integer;
BEGIN
  IF v_parts IS NULL OR length(label) > 63 THEN
    RETURN label;
  END IF;

  FOREACH v_letter IN ARRAY string_to_array(v_parts[2], NULL) LOOP
    v_digit := strpos('abcdefghijklmnopqrstuvwxyz0123456789', v_letter) - 1;
    v_number := v_number + v_digit * v_weight;
    v_threshold := least(greatest(v_k - v_bias, 1), 26);
    IF v_number > 2147483647 THEN
      RETURN label;
    ELSIF v_digit >= v_threshold THEN
      v_weight := v_weight * (36 - v_threshold);
      v_k := v_k + 36;
      CONTINUE;
    END IF;

    -- A digit below the threshold ends a number, which says what character to insert, and where.
    v_bias := latch._punycode_bias(v_number, length(v_result) + 1, v_place = 0);
    v_code := v_code + (v_place + v_number) / (length(v_result) + 1);
    v_place := (v_place + v_number) % (length(v_result) + 1) + 1;
    IF v_code > 1114111 OR v_code BETWEEN 55296 AND 57343 THEN -- Past Unicode's end, or a surrogate.
      RETURN label;
    END IF;
    v_result := overlay(v_result PLACING chr(v_code::int) FROM v_place::int FOR 0);
    v_number := 0;
    v_weight := 1;
    v_k := 36;
  END LOOP;
  RETURN CASE WHEN v_k = 36 THEN v_result ELSE label END;
END
$$;

COMMENT ON FUNCTION latch._unicode_label(text) IS
  'Private. What a lower-case xn-- label stands for (RFC 3492). Any other text is returned as it is.';
REVOKE ALL ON FUNCTION latch._unicode_label(text) FROM PUBLIC;
