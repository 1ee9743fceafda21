CREATE OR REPLACE FUNCTION latch._note_failure(spellings latch.spelling_failures[], spelling text, moment timestamptz)
RETURNS latch.spelling_failures[]
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_own latch.spelling_failures := ROW(spelling, 1, 1, moment);
  v_others latch.spelling_failures[] := ARRAY[]::latch.spelling_failures[];
  v_entry latch.spelling_failures;
BEGIN
  FOREACH v_entry IN ARRAY spellings LOOP
    IF v_entry.spelling = v_own.spelling THEN
      v_own.failures := v_entry.failures + 1;
      v_own.streak := v_entry.streak + 1;
    ELSE
      v_others := v_others || v_entry;
    END IF;
  END LOOP;

  -- The list keeps eight entries. The two oldest merge under no spelling: they still count, and no success clears them.
  IF cardinality(v_others) >= 8 THEN
    v_entry := ROW(NULL, v_others[1].failures + v_others[2].failures,
                   v_others[1].streak + v_others[2].streak, v_others[2].last_at);
    v_others := v_entry || v_others[3:];
  END IF;
  RETURN v_others || v_own;
END
$$;

COMMENT ON FUNCTION latch._note_failure(latch.spelling_failures[], text, timestamptz) IS
  'Private. A budget''s list of spellings with one more failure under this one, which moves to the end.';
REVOKE ALL ON FUNCTION latch._note_failure(latch.spelling_failures[], text, timestamptz) FROM PUBLIC;
