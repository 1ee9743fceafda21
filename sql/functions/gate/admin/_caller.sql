CREATE OR REPLACE FUNCTION latch._caller()
RETURNS name
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN coalesce(nullif(current_setting('role'), 'none')::name, session_user);
END
$$;

COMMENT ON FUNCTION latch._caller() IS
  'Private. Who called: the role that was SET, or else the user who connected. current_user is the function''s owner.';
REVOKE ALL ON FUNCTION latch._caller() FROM PUBLIC;
