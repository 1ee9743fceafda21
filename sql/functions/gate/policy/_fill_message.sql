CREATE OR REPLACE FUNCTION latch._fill_message(template text, delays interval[])
RETURNS text
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_count bigint;
  v_pause text;
BEGIN
  -- If the pauses differ, as in stepped backoff, the text cannot name one length.
  SELECT min(d.place),
         CASE WHEN min(d.delay) = max(d.delay) THEN latch._interval_in_words(min(d.delay)) ELSE 'a while' END
  INTO v_count, v_pause
  FROM unnest(delays) WITH ORDINALITY d (delay, place)
  WHERE d.delay > '0';

  IF v_count IS NULL THEN
    -- Nothing pauses, so a sentence about pausing would be untrue.
    RETURN btrim(regexp_replace(template, '[^.]*[{][a-z]+[}][^.]*[.]?', '', 'g'));
  END IF;
  RETURN replace(replace(replace(template,
    '{attempts}', CASE v_count WHEN 1 THEN '{count} failed attempt' ELSE '{count} failed attempts' END),
    '{count}', v_count::text),
    '{pause}', v_pause);
END
$$;

COMMENT ON FUNCTION latch._fill_message(text, interval[]) IS
  'Private. A message with its placeholders {count}, {attempts} and {pause} filled from a policy''s delays.';
REVOKE ALL ON FUNCTION latch._fill_message(text, interval[]) FROM PUBLIC;
