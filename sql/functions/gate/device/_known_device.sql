CREATE OR REPLACE FUNCTION latch._known_device(rules latch.policies, login text, device_token text)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN coalesce((
    SELECT d.id FROM latch.devices d
    WHERE d.token_hash = latch._token_hash(device_token)
      AND d.policy = rules.name
      AND d.login = _known_device.login COLLATE "C"
      AND d.created_at > latch._device_cutoff(rules, clock_timestamp())
      AND rules.max_devices > 0), 0);
END
$$;

COMMENT ON FUNCTION latch._known_device(latch.policies, text, text) IS
  'Private. The id of the device whose token is valid for this exact spelling, or 0.';
REVOKE ALL ON FUNCTION latch._known_device(latch.policies, text, text) FROM PUBLIC;
