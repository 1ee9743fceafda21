CREATE OR REPLACE FUNCTION latch._device_cutoff(rules latch.policies, moment timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN greatest(moment - rules.device_lifetime,
                  (SELECT r.revoked_at FROM latch.device_revocations r WHERE r.policy = rules.name));
END
$$;

COMMENT ON FUNCTION latch._device_cutoff(latch.policies, timestamptz) IS
  'Private. A device that was made at or before the result has expired by that moment, or has been revoked.';
REVOKE ALL ON FUNCTION latch._device_cutoff(latch.policies, timestamptz) FROM PUBLIC;
