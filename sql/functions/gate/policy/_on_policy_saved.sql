CREATE OR REPLACE FUNCTION latch._on_policy_saved()
RETURNS trigger
LANGUAGE plpgsql
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_count bigint;
  v_pause text;
BEGIN
  IF NEW.name <> OLD.name THEN
    RAISE check_violation USING
      MESSAGE = 'a policy cannot be renamed: its counters are kept under its name',
      HINT = 'Insert a policy with the new name, move its callers over, then delete this one.';
  END IF;

  -- If the pauses differ, as in stepped backoff, the text cannot name one length.
  SELECT min(d.place),
         CASE WHEN min(d.delay) = max(d.delay) THEN latch._interval_in_words(min(d.delay)) ELSE 'a while' END
  INTO v_count, v_pause
  FROM unnest(NEW.delays) WITH ORDINALITY d (delay, place)
  WHERE d.delay > '0';

  IF v_count IS NULL THEN
    -- Nothing pauses, so a sentence about pausing would be untrue.
    NEW.refusal_text := btrim(regexp_replace(NEW.message, '[^.]*[{][a-z]+[}][^.]*[.]?', '', 'g'));
  ELSE
    NEW.refusal_text := replace(replace(replace(NEW.message,
      '{attempts}', CASE v_count WHEN 1 THEN '{count} failed attempt' ELSE '{count} failed attempts' END),
      '{count}', v_count::text),
      '{pause}', v_pause);
  END IF;
  RETURN NEW;
END
$$;

CREATE OR REPLACE TRIGGER on_policy_saved BEFORE INSERT OR UPDATE ON latch.policies
FOR EACH ROW EXECUTE FUNCTION latch._on_policy_saved();

-- Fire the trigger for the stored policies, so that their texts follow this version of it.
UPDATE latch.policies SET message = message;

COMMENT ON FUNCTION latch._on_policy_saved() IS
  'Private trigger. Fills the numbers of a policy into its message once, so that no claim has to.';
REVOKE ALL ON FUNCTION latch._on_policy_saved() FROM PUBLIC;
