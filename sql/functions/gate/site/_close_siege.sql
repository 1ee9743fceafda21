CREATE OR REPLACE FUNCTION latch._close_siege(policy_name text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
BEGIN
  UPDATE latch.siege_log SET ends_at = v_now WHERE id = ANY (ARRAY(
    SELECT s.id FROM latch.siege_log s WHERE s.policy = policy_name AND s.refills_at > v_now AND s.ends_at > v_now
    FOR NO KEY UPDATE SKIP LOCKED));
END
$$;

COMMENT ON FUNCTION latch._close_siege(text) IS
  'Private. Records that the site quota has room again before the end of its window.';
REVOKE ALL ON FUNCTION latch._close_siege(text) FROM PUBLIC;
