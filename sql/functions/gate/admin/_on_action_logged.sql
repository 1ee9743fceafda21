CREATE OR REPLACE FUNCTION latch._on_action_logged()
RETURNS trigger
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- Anyone can change a setting without annotate_actions, so the lengths are bounded here too.
  NEW.reason := coalesce(nullif(NEW.reason, ''), nullif(left(current_setting('latch.action_reason', true), 1000), ''));
  NEW.operator := coalesce(NEW.operator, nullif(left(current_setting('latch.action_operator', true), 320), ''));
  RETURN NEW;
END
$$;

COMMENT ON FUNCTION latch._on_action_logged() IS
  'Private. Copies what annotate_actions was given into a new row of admin_log. An action''s own reason comes first.';
REVOKE ALL ON FUNCTION latch._on_action_logged() FROM PUBLIC;

CREATE OR REPLACE TRIGGER annotate BEFORE INSERT ON latch.admin_actions
FOR EACH ROW EXECUTE FUNCTION latch._on_action_logged();
