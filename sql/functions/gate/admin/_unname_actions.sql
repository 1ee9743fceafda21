CREATE OR REPLACE FUNCTION latch._unname_actions(folded text[])
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  UPDATE latch.admin_actions a SET login = NULL, login_key = NULL, reason = NULL
  WHERE a.login_key = ANY (folded) AND a.login IS NOT NULL;
END
$$;

COMMENT ON FUNCTION latch._unname_actions(text[]) IS
  'Private. Takes these logins, and the reasons given, out of admin_log''s rows under any policy, even a deleted one.';
REVOKE ALL ON FUNCTION latch._unname_actions(text[]) FROM PUBLIC;
