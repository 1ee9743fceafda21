CREATE OR REPLACE FUNCTION latch.find_ended_link(link uuid)
RETURNS SETOF latch.link_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY SELECT m.recipient, NULL::text, m.return_to FROM latch.mail m WHERE m.id = link;
END
$$;

COMMENT ON FUNCTION latch.find_ended_link(uuid) IS
  'Whose link this was and where it led, to help ask for another. A row does not mean that the link is live. No row '
  'once its mail is pruned.';
REVOKE ALL ON FUNCTION latch.find_ended_link(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.find_ended_link(uuid) TO latch_server;
