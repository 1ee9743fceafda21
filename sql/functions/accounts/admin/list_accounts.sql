CREATE OR REPLACE FUNCTION latch.list_accounts(after_email text, page_size integer)
RETURNS SETOF latch.account_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_after text COLLATE "C" := coalesce(latch._login_key(coalesce(after_email, '')), '');
BEGIN
  RETURN QUERY
  SELECT a.id, a.email, a.created_at, a.disabled_at, a.password_hash IS NOT NULL
  FROM latch.accounts a WHERE a.email_key > v_after ORDER BY a.email_key LIMIT page_size;
END
$$;

COMMENT ON FUNCTION latch.list_accounts(text, integer) IS
  'One page of accounts, with no hash. Pass null, and then the last email of each page.';
REVOKE ALL ON FUNCTION latch.list_accounts(text, integer) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.list_accounts(text, integer) TO latch_admin;
