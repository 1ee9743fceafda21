CREATE OR REPLACE FUNCTION latch._note_device_signed_in(folded text, device_token text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_hash bytea := latch._token_hash(device_token);
BEGIN
  IF EXISTS (SELECT FROM latch.devices d WHERE d.token_hash = v_hash AND d.signed_in) THEN
    RETURN true;
  END IF;
  PERFORM latch._lock_devices('login', folded);
  UPDATE latch.devices d SET signed_in = true WHERE d.token_hash = v_hash;
  RETURN false;
END
$$;

COMMENT ON FUNCTION latch._note_device_signed_in(text, text) IS
  'Private. Records that a known device of this login holds a session, and returns whether it had held one before.';
REVOKE ALL ON FUNCTION latch._note_device_signed_in(text, text) FROM PUBLIC;
