-- A finding belongs here, and not in another check function, if an installation that passed an earlier release's
-- doctor could have it. Each rule is one query, which gives the check to show it under, what is so, and the fix.
CREATE OR REPLACE FUNCTION latch.check_notes()
RETURNS SETOF latch.note_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_readers CONSTANT text[] := ARRAY['latch_monitor', 'latch_support', 'latch_admin'];
  v_roles   CONSTANT text[] := ARRAY['latch_app', 'latch_server'] || v_readers;
  v_owner   CONSTANT regrole := (SELECT n.nspowner FROM pg_namespace n WHERE n.nspname = 'latch');
  v_may_connect CONSTANT oid[] := ARRAY(
    SELECT g.grantee FROM pg_database d, aclexplode(coalesce(d.datacl, acldefault('d', d.datdba))) g
    WHERE d.datname = current_database() AND g.privilege_type = 'CONNECT');
BEGIN
  -- Roles are cluster-wide, so only CONNECT keeps out a user who was given one for another database.
  RETURN QUERY
  SELECT 'grants', 'PUBLIC may connect, so a role of Latch''s that was granted for another database works here too',
         format('GRANT CONNECT ON DATABASE %1$I to each of its users, your host''s own among them, then: '
                'REVOKE CONNECT ON DATABASE %1$I FROM PUBLIC;', current_database())
  WHERE 0 = ANY (v_may_connect);

  RETURN QUERY
  SELECT 'grants',
         format('%s can be used here by users with no CONNECT of their own: %s',
                r.name, string_agg(u.oid::regrole::text, ', ' ORDER BY u.rolname)),
         format('GRANT CONNECT ON DATABASE %I to those who belong here, and revoke it from PUBLIC and from groups',
                current_database())
  FROM unnest(v_roles) r (name) JOIN pg_roles u ON pg_has_role(u.oid, to_regrole(r.name)::oid, 'MEMBER')
  WHERE u.rolcanlogin AND NOT pg_has_role(u.oid, v_owner::oid, 'MEMBER') AND u.oid <> ALL (v_may_connect)
    AND has_database_privilege(u.oid, current_database(), 'CONNECT')
  GROUP BY r.name ORDER BY r.name;

  -- Privileges that Latch did not give and that check_grants lets pass, as default privileges leave them.
  RETURN QUERY
  WITH objects (kind, name, owner, acl, privilege, shipped_to) AS (
    SELECT 'SCHEMA', 'latch', n.nspowner, n.nspacl, 'USAGE', v_roles FROM pg_namespace n WHERE n.nspname = 'latch'
    UNION ALL
    SELECT 'FUNCTION', p.oid::regprocedure::text, p.proowner, p.proacl, 'EXECUTE', v_roles
    FROM pg_proc p WHERE p.pronamespace = 'latch'::regnamespace
    UNION ALL
    SELECT 'TABLE', c.oid::regclass::text, c.relowner, c.relacl, 'SELECT', v_readers
    FROM pg_class c WHERE c.relnamespace = 'latch'::regnamespace AND (c.relkind = 'v' OR c.relname = 'policies')
  ), extra AS (
    SELECT g.grantee::regrole::text AS holder, o.kind, o.privilege, count(*) AS count, min(o.name) AS example,
           string_agg(o.name, ', ' ORDER BY o.name) AS names
    FROM objects o, aclexplode(o.acl) g
    WHERE g.grantee NOT IN (0, o.owner) AND g.privilege_type = o.privilege
      AND g.grantee::regrole::text <> ALL (o.shipped_to)
    GROUP BY 1, 2, 3
  )
  SELECT 'grants',
         format('%s has %s on %s%s, which Latch did not grant', e.holder, e.privilege, e.example,
                CASE WHEN e.count > 1 THEN format(' and %s more', e.count - 1) END),
         format('REVOKE %s ON %s FROM %s;', e.privilege,
                CASE e.kind WHEN 'FUNCTION' THEN 'ALL FUNCTIONS IN SCHEMA latch' ELSE e.kind || ' ' || e.names END,
                e.holder)
  FROM extra e ORDER BY 2;

  -- Whoever writes the version table or its sequence can make a migration be skipped, or fail.
  RETURN QUERY
  SELECT 'grants', format('%s has %s on %s, which Latch did not grant', x.holder, x.privileges, x.name),
         format('REVOKE %s ON %s FROM %s;', x.privileges, x.name, x.holder)
  FROM (
    SELECT c.oid::regclass AS name, CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END AS holder,
           string_agg(DISTINCT g.privilege_type, ', ') AS privileges
    FROM pg_class c, aclexplode(c.relacl) g
    WHERE c.relname ~ '^latch_goose_version(_id_seq\d*)?$'
      AND g.grantee <> c.relowner
      AND NOT (g.privilege_type = 'SELECT' AND g.grantee::regrole::text = ANY (v_readers))
    GROUP BY 1, 2) x
  ORDER BY 2;

  RETURN QUERY
  SELECT 'schema', 'the version table is in public, where it can break an app''s backups and migration tool',
         'Run latch migrate as the database''s owner, which moves it. Stock goose then needs another -table: see '
         'latch migrate --help'
  FROM pg_class c WHERE c.relname = 'latch_goose_version' AND c.relnamespace = to_regnamespace('public');

  -- An app that does not believe its proxy passes the proxy's address for everyone, and they share one quota.
  RETURN QUERY
  WITH recent AS (SELECT t.client_ip, t.login_key FROM latch.attempt_log t ORDER BY t.at DESC LIMIT 1000)
  SELECT 'policies',
         format('nearly all recent attempts, at %s logins, came from %s. If that is your proxy, everyone shares its '
                'rate limit', count(DISTINCT r.login_key), host(r.client_ip)),
         'Name it in LATCH_TRUSTED_PROXIES for the server or Django, trustedProxies in Node, or '
         'latch_trusted_proxies in Rails'
  FROM recent r WHERE r.client_ip IS NOT NULL GROUP BY r.client_ip
  HAVING count(DISTINCT r.login_key) >= 20 AND count(*) >= 0.9 * (SELECT count(client_ip) FROM recent);

  -- Before PostgreSQL 16, CREATEROLE is enough to grant a role that someone else made.
  RETURN QUERY
  SELECT 'grants', format('the owner %s may not grant %s', v_owner, string_agg(r.name, ', ')),
         format('Have whoever made the roles grant them to your users, or run: GRANT %s TO %s WITH ADMIN OPTION;',
                string_agg(r.name, ', '), v_owner)
  FROM unnest(v_roles) r (name) JOIN pg_roles o ON o.oid = v_owner
  WHERE NOT pg_has_role(o.oid, to_regrole(r.name)::oid, 'MEMBER WITH ADMIN OPTION')
    AND NOT (o.rolcreaterole AND current_setting('server_version_num')::integer < 160000)
  HAVING count(*) > 0;

  RETURN QUERY
  SELECT 'policies',
         format('policy %L does not confirm strangers, so a stolen password signs in from anywhere', p.name),
         format('Once your apps can ask for a code (docs/changelog.md), run: '
                'UPDATE latch.policies SET confirm_strangers = true WHERE name = %L;', p.name)
  FROM latch.policies p WHERE NOT p.confirm_strangers AND p.name NOT IN ('mail', 'pin', 'recovery', 'totp')
  ORDER BY p.name;

  -- The server only clears when it checks the password of someone who is signed in, which skips nothing.
  RETURN QUERY
  WITH recent AS (
    SELECT * FROM latch.attempt_log t WHERE t.at > now() - interval '7 days' ORDER BY t.at DESC LIMIT 10000)
  SELECT 'policies',
         format('%s recent right passwords from new browsers under policy %L skipped confirmation, because %s %s',
                count(*), r.policy, coalesce(r.claimed_by, 'their caller'),
                CASE WHEN r.confirmation IS NULL THEN 'only clears' ELSE 'cannot mail' END),
         CASE WHEN r.confirmation IS NULL THEN 'Call finish_login_attempt in place of clear_login_attempt (docs/sql.md)'
              ELSE 'Give that server a mail relay, or those accounts an email' END
  FROM recent r JOIN latch.policies p ON p.name = r.policy
  WHERE p.confirm_strangers AND p.name NOT IN ('mail', 'pin', 'recovery', 'totp') AND r.device_id = 0
    AND (r.confirmation = 'cannot_mail' OR r.confirmation IS NULL AND r.cleared_at IS NOT NULL AND NOT r.secret_read)
  GROUP BY r.policy, r.claimed_by, r.confirmation ORDER BY 2;

  -- The other shipped policies have no known devices, so a siege of one would stop everybody.
  RETURN QUERY
  SELECT 'policies',
         format('policy %L has no site_limit, so nothing bounds one guess at each of many logins', p.name),
         'Once a new browser has a way through a siege (docs/wide-attacks.md), ' || CASE WHEN suggested IS NULL
           THEN 'set one. Doctor suggests a number when the log reaches back 6 days'
           ELSE format('set what the log suggests: UPDATE latch.policies SET site_limit = %s WHERE name = %L;',
                       suggested, p.name) END
  FROM (SELECT o.name FROM latch.policies o
        WHERE o.site_limit IS NULL AND o.name NOT IN ('mail', 'pin', 'recovery', 'totp')) p,
       latch.suggest_site_limit(p.name) suggested
  ORDER BY p.name;

  RETURN QUERY
  SELECT 'policies',
         format('policy %L has a site_limit and no known devices, so a siege refuses every browser that has no '
                'pass, and an unlock link cannot help', p.name),
         format('Set max_devices above 0, or turn the quota off: '
                'UPDATE latch.policies SET site_limit = NULL WHERE name = %L;', p.name)
  FROM latch.policies p
  WHERE p.site_limit IS NOT NULL AND p.max_devices = 0 AND p.name NOT IN ('mail', 'pin', 'recovery', 'totp')
  ORDER BY p.name;
END
$$;

COMMENT ON FUNCTION latch.check_notes() IS
  'For latch doctor: advice that does not change its exit code, each with the check that it is shown under.';
REVOKE ALL ON FUNCTION latch.check_notes() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.check_notes() TO latch_monitor, latch_support, latch_admin;
