CREATE OR REPLACE FUNCTION latch.list_passkeys_of_link(link uuid, removed boolean)
RETURNS SETOF latch.passkeys
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_take_back latch.take_backs := latch._take_back_of_link(link);
  v_account uuid := coalesce(v_take_back.account_id, (
    SELECT m.account_id FROM latch.mail m, latch.find_link(link, '{reset}') WHERE m.id = link));
BEGIN
  RETURN QUERY
  SELECT * FROM latch.passkeys k
  WHERE k.account_id = v_account AND removed = coalesce(k.created_at >= v_take_back.signed_in_at, false)
  ORDER BY k.created_at;
END
$$;

COMMENT ON FUNCTION latch.list_passkeys_of_link(uuid, boolean) IS
  'The passkeys that a live reset or take-back link would remove, or those that it would leave. Oldest first.';
REVOKE ALL ON FUNCTION latch.list_passkeys_of_link(uuid, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.list_passkeys_of_link(uuid, boolean) TO latch_server;
