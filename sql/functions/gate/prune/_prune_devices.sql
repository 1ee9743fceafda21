CREATE OR REPLACE FUNCTION latch._prune_devices(horizon timestamptz, batch integer)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_removed bigint;
BEGIN
  DELETE FROM latch.devices WHERE id = ANY (ARRAY(
    SELECT expired.id FROM latch.policies p, LATERAL (
      SELECT d.id FROM latch.devices d
      WHERE d.policy = p.name AND d.created_at <= latch._device_cutoff(p, horizon)
      ORDER BY d.created_at LIMIT batch FOR UPDATE SKIP LOCKED) expired
    LIMIT batch));
  GET DIAGNOSTICS v_removed = ROW_COUNT;
  RETURN v_removed;
END
$$;

COMMENT ON FUNCTION latch._prune_devices(timestamptz, integer) IS
  'Private. Removes a batch of the devices that had expired at the horizon, or are revoked.';
REVOKE ALL ON FUNCTION latch._prune_devices(timestamptz, integer) FROM PUBLIC;
