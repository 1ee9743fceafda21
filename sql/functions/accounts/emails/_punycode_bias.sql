CREATE OR REPLACE FUNCTION latch._punycode_bias(delta bigint, characters integer, is_first boolean)
RETURNS integer
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_delta bigint := delta / CASE WHEN is_first THEN 700 ELSE 2 END;
  v_bias integer := 0;
BEGIN
  v_delta := v_delta + v_delta / characters;
  WHILE v_delta > 455 LOOP
    v_delta := v_delta / 35;
    v_bias := v_bias + 36;
  END LOOP;
  RETURN v_bias + 36 * v_delta / (v_delta + 38);
END
$$;

COMMENT ON FUNCTION latch._punycode_bias(bigint, integer, boolean) IS
  'Private. The bias for the next number of a Punycode label (RFC 3492, section 6.1).';
REVOKE ALL ON FUNCTION latch._punycode_bias(bigint, integer, boolean) FROM PUBLIC;
