CREATE OR REPLACE FUNCTION latch.lease_mail()
RETURNS SETOF latch.letter_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  -- Push due_at forward instead of holding a lock. No connection then waits on SMTP, and if the server dies the
  -- mail simply falls due again.
  RETURN QUERY
  WITH leased AS (
    UPDATE latch.mail m SET tries = m.tries + 1, due_at = clock_timestamp() + interval '30 seconds'
    WHERE m.id = (SELECT d.id FROM latch.mail d WHERE d.state = 'queued' AND d.due_at <= statement_timestamp()
                  ORDER BY d.due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING m.*
  ), link AS (
    -- A link's time runs from when it is sent, however long SMTP was down.
    UPDATE latch.links l SET expires_at = clock_timestamp() + l.lifetime FROM leased WHERE l.id = leased.id
    RETURNING l.purpose, l.expires_at
  )
  SELECT m.id, m.tries, m.kind, m.recipient, m.queued_at, m.locked_until, link.purpose, link.expires_at
  FROM leased m LEFT JOIN link ON true;
END
$$;

COMMENT ON FUNCTION latch.lease_mail() IS
  'Hands out the mail that has been due longest, to this caller alone for 30 seconds. No row if none is due.';
REVOKE ALL ON FUNCTION latch.lease_mail() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.lease_mail() TO latch_server;
