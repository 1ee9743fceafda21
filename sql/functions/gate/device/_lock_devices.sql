CREATE OR REPLACE FUNCTION latch._lock_devices(policy_name text, folded text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('latch devices'), hashtext(policy_name || ' ' || folded));
END
$$;

COMMENT ON FUNCTION latch._lock_devices(text, text) IS
  'Private. Makes changes to a login''s devices, codes and familiar addresses take turns. In the lock order it comes '
  'just before their rows.';
REVOKE ALL ON FUNCTION latch._lock_devices(text, text) FROM PUBLIC;
