CREATE OR REPLACE FUNCTION latch._check_may_post_alerts()
RETURNS void
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  IF NOT has_function_privilege(latch._caller(), 'latch.server_health()', 'EXECUTE') THEN
    RAISE insufficient_privilege USING
      MESSAGE = 'permission denied to post alerts', HINT = 'A user with latch_app needs latch_monitor too.';
  END IF;
END
$$;

COMMENT ON FUNCTION latch._check_may_post_alerts() IS
  'Private. Error 42501 unless the caller may read alerts. An app''s user alone could otherwise read and silence them, '
  'and a grant cannot ask for two roles.';
REVOKE ALL ON FUNCTION latch._check_may_post_alerts() FROM PUBLIC;
