CREATE OR REPLACE FUNCTION latch._on_session_rules_changed()
RETURNS trigger
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_before jsonb := to_jsonb(OLD);
  v_after jsonb := to_jsonb(NEW);
BEGIN
  -- Remember what the old limits have ended, so that a longer limit brings no session back.
  UPDATE latch.session_cutoffs c
  SET opened_until = greatest(c.opened_until, clock_timestamp() - OLD.lifetime),
      used_until = greatest(c.used_until, clock_timestamp() - OLD.idle_timeout)
  WHERE c.only_row;

  PERFORM latch._log_action('update_session_rules', 'login', NULL,
    jsonb_object_agg(setting, jsonb_build_object('from', v_before -> setting, 'to', v_after -> setting)))
  FROM jsonb_object_keys(v_after) setting WHERE v_before -> setting <> v_after -> setting;
  RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER on_session_rules_changed AFTER UPDATE ON latch.session_rules
FOR EACH ROW WHEN (OLD IS DISTINCT FROM NEW) EXECUTE FUNCTION latch._on_session_rules_changed();

COMMENT ON FUNCTION latch._on_session_rules_changed() IS
  'Private trigger. Records each change of the session rules, and keeps ended sessions ended.';
REVOKE ALL ON FUNCTION latch._on_session_rules_changed() FROM PUBLIC;
