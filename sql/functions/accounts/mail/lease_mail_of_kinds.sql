CREATE OR REPLACE FUNCTION latch.lease_mail_of_kinds(kinds text[])
RETURNS SETOF latch.letter_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
-- A plan made while the queue was empty must still serve when a flood fills it.
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
  v_turn record;
  v_id uuid;
BEGIN
  FOR v_turn IN
    -- The first mail of each kind, found by stepping through the index from one kind to the next.
    WITH RECURSIVE firsts AS (
      (SELECT m.kind, m.due_at, m.account_id FROM latch.mail m
       WHERE m.state = 'queued' ORDER BY m.kind, m.due_at LIMIT 1)
      UNION ALL
      SELECT following.* FROM firsts f, LATERAL (
        SELECT m.kind, m.due_at, m.account_id FROM latch.mail m
        WHERE m.state = 'queued' AND m.kind > f.kind ORDER BY m.kind, m.due_at LIMIT 1) following
    )
    -- A kind that has fallen behind is served from both ends, so that a new request need not wait out a backlog.
    SELECT f.kind, f.due_at < v_now - interval '10 seconds' AND t.took_newest IS FALSE AS take_newest
    FROM firsts f LEFT JOIN latch.mail_turns t ON t.kind = f.kind
    WHERE f.due_at <= v_now AND f.kind = ANY (kinds)
    -- The kind whose last turn was longest ago goes first. Mail to no account sits out 5 seconds after each turn.
    ORDER BY t.taken_at + CASE WHEN f.account_id IS NULL THEN interval '5 seconds' ELSE interval '0' END NULLS FIRST,
             f.account_id IS NULL, f.due_at
  LOOP
    IF v_turn.take_newest THEN
      SELECT m.id INTO v_id FROM latch.mail m WHERE m.state = 'queued' AND m.kind = v_turn.kind AND m.due_at <= v_now
      ORDER BY m.due_at DESC LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
    ELSE
      SELECT m.id INTO v_id FROM latch.mail m WHERE m.state = 'queued' AND m.kind = v_turn.kind AND m.due_at <= v_now
      ORDER BY m.due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
    END IF;
    EXIT WHEN v_id IS NOT NULL;
  END LOOP;
  IF v_id IS NULL THEN
    RETURN;
  END IF;

  -- Push due_at forward instead of holding a lock. No connection then waits on SMTP, and if the server dies the
  -- mail simply falls due again.
  RETURN QUERY
  WITH leased AS (
    UPDATE latch.mail m SET tries = m.tries + 1, due_at = clock_timestamp() + interval '30 seconds'
    WHERE m.id = v_id
    RETURNING m.*
  ), link AS (
    -- A link's time runs from when it is sent, however long SMTP was down.
    UPDATE latch.links l SET expires_at = clock_timestamp() + l.lifetime FROM leased WHERE l.id = leased.id
    RETURNING l.purpose, l.expires_at
  )
  SELECT m.id, m.tries, m.kind, m.recipient, m.queued_at, m.locked_until,
         CASE WHEN t.id IS NULL THEN link.purpose ELSE 'take_back' END, coalesce(t.expires_at, link.expires_at),
         m.sign_ins::text, m.sign_in_count,
         -- The code is made now, so that the queue never holds one.
         CASE WHEN m.kind IN ('sign_in_code', 'unlock', 'lock_notice')
              THEN latch._new_code(latch._policy_named('login'), m.recipient, 'copy', m.id) END
  FROM leased m LEFT JOIN link ON true, latch._take_back_of_link(m.id) t;

  INSERT INTO latch.mail_turns (kind, taken_at, took_newest) VALUES (v_turn.kind, v_now, v_turn.take_newest)
  ON CONFLICT ON CONSTRAINT mail_turns_pkey DO UPDATE SET taken_at = v_now, took_newest = v_turn.take_newest;
END
$$;

COMMENT ON FUNCTION latch.lease_mail_of_kinds(text[]) IS
  'Hands out a mail that is due, of a kind that the caller can write, to it alone for 30 seconds. Kinds take turns, '
  'and mail to accounts goes before sign-ups. No row if none is due. During an upgrade, a newer kind therefore waits '
  'for a newer server.';
REVOKE ALL ON FUNCTION latch.lease_mail_of_kinds(text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.lease_mail_of_kinds(text[]) TO latch_server;
