CREATE OR REPLACE FUNCTION latch._has_enough_unlock_links(recipient_key text, share bigint)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
  v_links record;
BEGIN
  -- Only links that still work are counted, so whoever is refused here has one, or has one on its way.
  SELECT count(*) AS unused, max(m.queued_at) AS newest, bool_or(m.state = 'queued') AS one_waits INTO v_links
  FROM latch.mail m JOIN latch.links l ON l.id = m.id
  WHERE m.email_key = recipient_key AND m.kind = 'unlock'
    AND (m.state = 'queued' OR m.state = 'sent' AND l.expires_at > v_now);

  IF v_links.unused >= share AND v_links.newest > v_now - interval '4 hours' THEN
    RETURN true;
  END IF;
  -- While the queue is behind, a second mail to one person would only make everyone else wait longer.
  RETURN v_links.one_waits IS TRUE AND (
    SELECT min(m.due_at) FROM latch.mail m WHERE m.state = 'queued' AND m.kind = 'unlock'
  ) < v_now - interval '10 seconds';
END
$$;

COMMENT ON FUNCTION latch._has_enough_unlock_links(text, bigint) IS
  'Private. Whether to hold an unlock mail back. Someone who has a share of unused links gets one more in 4 hours. '
  'Only the owner can use a link, so this bounds what strangers cause.';
REVOKE ALL ON FUNCTION latch._has_enough_unlock_links(text, bigint) FROM PUBLIC;
