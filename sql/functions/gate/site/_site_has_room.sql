CREATE OR REPLACE FUNCTION latch._site_has_room(rules latch.policies)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_over timestamptz := clock_timestamp() - latch._in_seconds(rules.site_window);
BEGIN
  PERFORM FROM latch.site_shares s
  WHERE s.policy = rules.name AND CASE WHEN s.opened_at > v_over THEN s.used ELSE 0 END < s.units LIMIT 1;
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch._site_has_room(latch.policies) IS
  'Private. Whether the site quota has a unit left. It takes no lock.';
REVOKE ALL ON FUNCTION latch._site_has_room(latch.policies) FROM PUBLIC;
