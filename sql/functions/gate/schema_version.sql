CREATE OR REPLACE FUNCTION latch.schema_version()
RETURNS integer
LANGUAGE sql STABLE
RETURN 8;

COMMENT ON FUNCTION latch.schema_version() IS
  'The number of the newest migration applied.';
REVOKE ALL ON FUNCTION latch.schema_version() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.schema_version() TO latch_app, latch_server, latch_monitor, latch_support, latch_admin;
