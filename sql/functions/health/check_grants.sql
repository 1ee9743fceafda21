CREATE OR REPLACE FUNCTION latch.check_grants(signatures text[], grantees text[])
RETURNS SETOF latch.finding_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_roles CONSTANT text[] := ARRAY['latch_app', 'latch_server', 'latch_monitor', 'latch_support', 'latch_admin'];
BEGIN
  RETURN QUERY
  WITH objects (kind, id, name, owner, acl) AS (
    SELECT 'SCHEMA', n.oid, n.nspname::text COLLATE "default", n.nspowner, n.nspacl
    FROM pg_namespace n WHERE n.nspname = 'latch'
    UNION ALL
    SELECT 'FUNCTION', p.oid, p.oid::regprocedure::text, p.proowner, coalesce(p.proacl, acldefault('f', p.proowner))
    FROM pg_proc p WHERE p.pronamespace = 'latch'::regnamespace
    UNION ALL
    SELECT CASE c.relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END, c.oid, c.oid::regclass::text, c.relowner, acls.acl
    FROM pg_class c,
         LATERAL (SELECT c.relacl UNION ALL SELECT t.attacl FROM pg_attribute t WHERE t.attrelid = c.oid) acls (acl)
    WHERE c.relnamespace = 'latch'::regnamespace
  ), held AS (
    SELECT o.kind, o.id, o.name, g.privilege_type,
           CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END AS holder
    FROM objects o, aclexplode(o.acl) g WHERE g.grantee <> o.owner
  ), expected AS (
    SELECT e.signature, to_regprocedure(e.signature)::oid AS id, e.grantee
    FROM unnest(signatures, grantees) e (signature, grantee)
  )
  SELECT format('%s has %s on %s', h.holder, h.privilege_type, h.name),
         format('REVOKE %s ON %s %s FROM %s;', h.privilege_type, replace(h.kind, 'VIEW', 'TABLE'), h.name, h.holder)
  FROM held h
  WHERE h.holder = 'PUBLIC' OR CASE h.kind
    WHEN 'SCHEMA' THEN h.privilege_type <> 'USAGE'
    WHEN 'VIEW' THEN h.privilege_type <> 'SELECT'
    WHEN 'FUNCTION' THEN h.holder = ANY (v_roles) AND cardinality(signatures) > 0
      AND NOT EXISTS (SELECT FROM expected e WHERE (e.id, e.grantee) = (h.id, h.holder))
    ELSE h.name NOT IN ('latch.policies', 'latch.session_rules')
      OR h.privilege_type <> 'SELECT' AND h.holder <> 'latch_admin' END
  UNION
  SELECT format('%s is missing', e.signature), 'Restore it from the output of: latch migrate --print'
  FROM expected e WHERE e.id IS NULL
  UNION
  SELECT format('%s lacks EXECUTE on %s', e.grantee, e.signature),
         format('GRANT EXECUTE ON FUNCTION %s TO %s;', e.signature, e.grantee)
  FROM expected e WHERE NOT has_function_privilege(to_regrole(e.grantee)::oid, e.id, 'EXECUTE')
  UNION
  SELECT format('%s lacks USAGE on the schema', r), format('GRANT USAGE ON SCHEMA latch TO %s;', r)
  FROM unnest(v_roles) r WHERE NOT has_schema_privilege(to_regrole(r)::oid, 'latch', 'USAGE')
  UNION
  SELECT format('%s runs as its owner without a safe search_path', p.oid::regprocedure),
         format('ALTER FUNCTION %s SET search_path = pg_catalog, pg_temp;', p.oid::regprocedure)
  FROM pg_proc p
  WHERE p.pronamespace = 'latch'::regnamespace AND p.prosecdef
    AND ('search_path=pg_catalog, pg_temp' = ANY (p.proconfig)) IS NOT TRUE
  ORDER BY 1;
END
$$;

COMMENT ON FUNCTION latch.check_grants(text[], text[]) IS
  'For latch doctor: privileges that are missing or too wide, and unsafe search paths. The arguments pair each '
  'function with a role that should execute it; empty arrays skip that comparison.';
REVOKE ALL ON FUNCTION latch.check_grants(text[], text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.check_grants(text[], text[]) TO latch_monitor, latch_support, latch_admin;
