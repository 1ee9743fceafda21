CREATE OR REPLACE FUNCTION latch.unlock_by_link(link uuid)
RETURNS SETOF latch.link_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_mail latch.mail := latch._spend_link(link, '{unlock}');
BEGIN
  IF v_mail.id IS NOT NULL THEN
    PERFORM latch._stop_counting_code(v_mail.email_key, link, was_used => true);
    RETURN QUERY SELECT v_mail.recipient, latch.remember_device(v_mail.recipient), NULL::text;
  END IF;
END
$$;

COMMENT ON FUNCTION latch.unlock_by_link(uuid) IS
  'Spends an unlock link and returns a fresh device token. It gives strangers nothing back, and leaves the code of '
  'the same mail good. No row if the link is not live.';
REVOKE ALL ON FUNCTION latch.unlock_by_link(uuid) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.unlock_by_link(uuid) TO latch_server;
