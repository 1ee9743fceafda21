CREATE OR REPLACE FUNCTION latch._grant_version_table()
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  -- Doctor runs as one of Latch's three roles. A user who may only read the accounts makes the backups.
  v_readers CONSTANT text := array_to_string('{latch_monitor,latch_support,latch_admin}' || ARRAY(
    SELECT g.grantee::regrole::text FROM pg_class c, aclexplode(c.relacl) g
    WHERE c.oid = 'latch.accounts'::regclass AND g.grantee <> 0
    GROUP BY g.grantee HAVING every(g.privilege_type = 'SELECT')), ', ');
  v_object record;
BEGIN
  FOR v_object IN
    SELECT o.name, o.privilege, (
      SELECT string_agg(coalesce(nullif(g.grantee, 0)::regrole::text, 'PUBLIC'), ', ')
      FROM aclexplode(o.acl) g WHERE g.grantee <> o.owner) AS holders
    FROM (SELECT 'SCHEMA ' || n.nspname, 'USAGE', n.nspowner, n.nspacl
          FROM pg_namespace n WHERE n.nspname = 'latch_migrations'
          UNION ALL
          SELECT c.oid::regclass::text, 'SELECT', c.relowner, c.relacl
          FROM pg_class c WHERE c.relnamespace = to_regnamespace('latch_migrations') AND c.relkind IN ('r', 'S')
         ) o (name, privilege, owner, acl)
  LOOP
    EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', v_object.name, coalesce(v_object.holders, 'PUBLIC'));
    EXECUTE format('GRANT %s ON %s TO %s', v_object.privilege, v_object.name, v_readers);
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._grant_version_table() IS
  'Private. Lets doctor and backups read the record of migrations, and takes back what default privileges gave others.';
REVOKE ALL ON FUNCTION latch._grant_version_table() FROM PUBLIC;

DO $$ BEGIN PERFORM latch._grant_version_table(); END $$;
