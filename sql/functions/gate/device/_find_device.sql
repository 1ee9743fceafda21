CREATE OR REPLACE FUNCTION latch._find_device(device_token text)
RETURNS latch.devices
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN (SELECT d FROM latch.devices d WHERE d.token_hash = latch._token_hash(device_token));
END
$$;

COMMENT ON FUNCTION latch._find_device(text) IS
  'Private. The device with this token, or null. It may have expired.';
REVOKE ALL ON FUNCTION latch._find_device(text) FROM PUBLIC;
