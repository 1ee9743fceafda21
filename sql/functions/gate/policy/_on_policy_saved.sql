CREATE OR REPLACE FUNCTION latch._on_policy_saved()
RETURNS trigger
LANGUAGE plpgsql
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  IF NEW.name <> OLD.name THEN
    RAISE check_violation USING
      MESSAGE = 'a policy cannot be renamed: its counters are kept under its name',
      HINT = 'Insert a policy with the new name, move its callers over, then delete this one.';
  END IF;

  NEW.refusal_text := latch._fill_message(NEW.message, NEW.delays);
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
