CREATE OR REPLACE FUNCTION latch.find_take_back(link uuid)
RETURNS SETOF latch.take_back_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT t.email COLLATE "default", t.signed_in_at, t.client_ip, t.user_agent, t.email <> a.email,
         ARRAY(SELECT DISTINCT f.kind FROM latch._factors_added_since(a, t.signed_in_at) f ORDER BY 1)
  FROM latch._take_back_of_link(link) t JOIN latch.accounts a ON a.id = t.account_id;
END
$$;

COMMENT ON FUNCTION latch.find_take_back(uuid) IS
  'The sign-in that a live take-back link would undo, and what that would change. It spends nothing.';
REVOKE ALL ON FUNCTION latch.find_take_back(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.find_take_back(uuid) TO latch_server;
