CREATE OR REPLACE FUNCTION latch.check_durability()
RETURNS SETOF latch.finding_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT format('%s is off, so %s', s.name, s.harm),
         format('ALTER SYSTEM SET %s = on; then reload the configuration', s.name)
  FROM (VALUES ('fsync', 'a power cut can lose counts or corrupt the database'),
               ('full_page_writes', 'a power cut can corrupt the database'),
               ('autovacuum', 'the counters'' tables grow without end')) s (name, harm)
  WHERE current_setting(s.name) = 'off'
  UNION ALL
  -- A claim raises the setting for itself, but nothing else does.
  SELECT 'synchronous_commit is off, so a crash can undo a sign-out or a password change',
         format('ALTER DATABASE %I SET synchronous_commit = on;', current_database())
  WHERE current_setting('synchronous_commit') = 'off'
  UNION ALL
  SELECT format('%s is unlogged, so a crash empties it', c.oid::regclass),
         format('ALTER TABLE %s SET LOGGED;', c.oid::regclass)
  FROM pg_class c WHERE c.relnamespace = 'latch'::regnamespace AND c.relkind = 'r' AND c.relpersistence = 'u'
  UNION ALL
  SELECT format('autovacuum is off for %s', c.oid::regclass),
         format('ALTER TABLE %s RESET (autovacuum_enabled);', c.oid::regclass)
  FROM pg_class c, pg_options_to_table(c.reloptions) o
  WHERE c.relnamespace = 'latch'::regnamespace
    AND CASE WHEN o.option_name = 'autovacuum_enabled' THEN NOT o.option_value::boolean END;
END
$$;

COMMENT ON FUNCTION latch.check_durability() IS
  'For latch doctor: settings, as this connection has them, under which a crash loses data or tables bloat.';
REVOKE ALL ON FUNCTION latch.check_durability() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.check_durability() TO latch_monitor, latch_support, latch_admin;
