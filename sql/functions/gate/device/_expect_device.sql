CREATE OR REPLACE FUNCTION latch._expect_device(folded text, device_token text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM latch._lock_devices('login', folded);
  UPDATE latch.devices d SET expected = true WHERE d.token_hash = latch._token_hash(device_token);
END
$$;

COMMENT ON FUNCTION latch._expect_device(text, text) IS
  'Private. Records that the owner of this login knows of a device that has yet to sign in.';
REVOKE ALL ON FUNCTION latch._expect_device(text, text) FROM PUBLIC;
