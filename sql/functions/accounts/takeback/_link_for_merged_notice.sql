CREATE OR REPLACE FUNCTION latch._link_for_merged_notice(waiting latch.mail, take_back bigint)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- The earlier link undoes more, but is no use if it expires before the mail can be read.
  RETURN coalesce(
    (SELECT min(t.id) FROM latch.take_backs t
     WHERE t.id IN (waiting.take_back_id, take_back) AND t.expires_at > waiting.due_at + interval '1 day'),
    take_back, waiting.take_back_id);
END
$$;

COMMENT ON FUNCTION latch._link_for_merged_notice(latch.mail, bigint) IS
  'Private. The take-back that a waiting notice links to once it also stands for a change under this one.';
REVOKE ALL ON FUNCTION latch._link_for_merged_notice(latch.mail, bigint) FROM PUBLIC;
