CREATE OR REPLACE FUNCTION latch._end_links(links uuid[])
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- Lock mail before its links. Pruning does the same, so the two cannot deadlock.
  PERFORM FROM latch.mail m WHERE m.id = ANY (links) ORDER BY m.id FOR NO KEY UPDATE;
  UPDATE latch.mail m SET state = 'cancelled' WHERE m.id = ANY (links) AND m.state IN ('queued', 'dead');
  DELETE FROM latch.links l WHERE l.id = ANY (links);
END
$$;

COMMENT ON FUNCTION latch._end_links(uuid[]) IS
  'Private. Ends these links, and cancels the mail of any that has not gone out.';
REVOKE ALL ON FUNCTION latch._end_links(uuid[]) FROM PUBLIC;
