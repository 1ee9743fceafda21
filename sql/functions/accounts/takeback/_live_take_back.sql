CREATE OR REPLACE FUNCTION latch._live_take_back(take_back bigint)
RETURNS latch.take_backs
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN (SELECT t FROM latch.take_backs t WHERE t.id = take_back AND t.expires_at > clock_timestamp());
END
$$;

COMMENT ON FUNCTION latch._live_take_back(bigint) IS
  'Private. The take-back with this id, or null if it has ended.';
REVOKE ALL ON FUNCTION latch._live_take_back(bigint) FROM PUBLIC;
