CREATE OR REPLACE FUNCTION latch._called_by_operator()
RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_caller name := latch._caller();
BEGIN
  -- A user who holds an app's role too, as a superuser does, counts as an operator only after annotate_actions.
  RETURN NOT pg_has_role(v_caller, 'latch_app', 'USAGE') AND NOT pg_has_role(v_caller, 'latch_server', 'USAGE')
      AND (pg_has_role(v_caller, 'latch_admin', 'USAGE') OR pg_has_role(v_caller, 'latch_support', 'USAGE'))
    OR concat(current_setting('latch.action_reason', true), current_setting('latch.action_operator', true)) <> '';
END
$$;

COMMENT ON FUNCTION latch._called_by_operator() IS
  'Private. Whether a call that apps also make in their daily work belongs in admin_log.';
REVOKE ALL ON FUNCTION latch._called_by_operator() FROM PUBLIC;
