CREATE OR REPLACE FUNCTION latch.pending_email(account uuid)
RETURNS text
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN coalesce((SELECT a.pending_email FROM latch.accounts a WHERE a.id = account), '');
END
$$;

COMMENT ON FUNCTION latch.pending_email(uuid) IS
  'The new email that an account has asked for and not confirmed, whether or not it is taken. Empty if there is none.';
REVOKE ALL ON FUNCTION latch.pending_email(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.pending_email(uuid) TO latch_server;
