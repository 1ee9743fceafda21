CREATE OR REPLACE FUNCTION latch.find_link(link uuid, purposes text[])
RETURNS SETOF latch.link_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT m.recipient, NULL::text, m.return_to
  FROM latch.links l JOIN latch.mail m ON m.id = l.id
  LEFT JOIN latch.accounts a ON a.email_key = latch._account_key(m.email_key)
  WHERE l.id = link AND l.purpose = ANY (purposes) AND l.expires_at > clock_timestamp()
    -- A link to sign up or to change an email dies when its address gets another account, or is held for one.
    AND (a.id IS NOT DISTINCT FROM m.account_id OR a.id IS NULL AND l.purpose = 'email_change')
    AND (a.id IS NOT NULL OR NOT latch._is_held_for_take_back(m.email_key, m.account_id))
    AND a.disabled_at IS NULL;
END
$$;

COMMENT ON FUNCTION latch.find_link(uuid, text[]) IS
  'Whose link this is and where it leads, if it is live and has one of these purposes. It spends nothing.';
REVOKE ALL ON FUNCTION latch.find_link(uuid, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.find_link(uuid, text[]) TO latch_server;
