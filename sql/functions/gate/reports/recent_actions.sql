CREATE OR REPLACE FUNCTION latch.recent_actions(login text, max_rows integer DEFAULT 20)
RETURNS SETOF latch.admin_log
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(login);
BEGIN
  RETURN QUERY
  SELECT a.at, a.actor, a.action, a.policy, a.login, a.client_ip, a.detail, a.reason, a.operator
  FROM latch.admin_actions a WHERE a.login_key = v_key AND a.login IS NOT NULL ORDER BY a.at DESC LIMIT max_rows;
END
$$;

COMMENT ON FUNCTION latch.recent_actions(text, integer) IS
  'The newest rows of admin_log about any spelling of a login, newest first. They follow it through a change of email.';
REVOKE ALL ON FUNCTION latch.recent_actions(text, integer) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.recent_actions(text, integer) TO latch_monitor, latch_support, latch_admin;
