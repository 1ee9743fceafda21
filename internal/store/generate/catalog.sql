-- One row for each function, view and table of the schema, with the fields of the Go type object.
WITH objects (name, kind, signature, shape, definition, acl, owner, row_type, result_type, required, language, parts) AS (
  SELECT p.proname::text, 'FUNCTION', p.oid::regprocedure::text,
         ARRAY[pg_get_function_arguments(p.oid), pg_get_function_result(p.oid)],
         concat(pg_get_functiondef(p.oid), obj_description(p.oid, 'pg_proc'),
                ARRAY(SELECT pg_get_triggerdef(t.oid) FROM pg_trigger t WHERE t.tgfoid = p.oid ORDER BY 1)),
         coalesce(p.proacl, acldefault('f', p.proowner)), p.proowner, NULL::oid, p.prorettype,
         p.pronargs - p.pronargdefaults, l.lanname::text, ARRAY[p.oid]
  FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang WHERE p.pronamespace = to_regnamespace('latch')
  UNION ALL
  SELECT c.relname::text, CASE c.relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END, c.oid::regclass::text, columns.shape,
         concat(pg_get_viewdef(c.oid), c.reloptions, obj_description(c.oid, 'pg_class'), columns.comments),
         c.relacl, c.relowner, c.reltype, NULL, 0, '', ARRAY(SELECT r.oid FROM pg_rewrite r WHERE r.ev_class = c.oid)
  FROM pg_class c, LATERAL (
    SELECT array_agg(format('%s %s', a.attname, format_type(a.atttypid, a.atttypmod)) ORDER BY a.attnum) AS shape,
           array_agg(col_description(c.oid, a.attnum) ORDER BY a.attnum) AS comments
    FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped) columns
  WHERE c.relnamespace = to_regnamespace('latch') AND c.relkind IN ('r', 'v')
), granted AS (
  SELECT o.*, ARRAY(
    SELECT DISTINCT CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END
    FROM aclexplode(o.acl) g WHERE g.grantee <> o.owner ORDER BY 1) AS grantees, ARRAY(
    SELECT format('%s to %s', g.privilege_type, g.grantee::regrole)
    FROM aclexplode(o.acl) g WHERE g.grantee NOT IN (0, o.owner) ORDER BY 1) AS privileges
  FROM objects o
)
SELECT o.name, o.kind, o.signature, o.shape, o.definition, o.grantees, o.privileges, o.required, o.language,
       ARRAY(SELECT DISTINCT coalesce(p.proname, c.relname)::text
             FROM pg_depend d
             LEFT JOIN pg_proc p ON d.refclassid = 'pg_proc'::regclass AND p.oid = d.refobjid
             LEFT JOIN pg_class c ON d.refclassid = 'pg_class'::regclass AND c.oid = d.refobjid AND c.relkind = 'v'
             WHERE d.classid IN ('pg_proc'::regclass, 'pg_rewrite'::regclass) AND d.objid = ANY (o.parts)
               AND coalesce(p.proname, c.relname) <> o.name
             ORDER BY 1) AS uses,
       o.grantees <> '{}'
         OR EXISTS (SELECT FROM granted f WHERE f.result_type = o.row_type AND f.grantees <> '{}') AS public
FROM granted o;
