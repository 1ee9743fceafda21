CREATE OR REPLACE FUNCTION latch._note_device_signed_in(folded text, device_token text, take_back bigint)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_device latch.devices := latch._find_device(device_token);
BEGIN
  IF NOT v_device.signed_in OR v_device.take_back_id IS DISTINCT FROM take_back THEN
    PERFORM latch._lock_devices('login', folded);
    UPDATE latch.devices d SET signed_in = true, take_back_id = take_back WHERE d.id = v_device.id;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._note_device_signed_in(text, text, bigint) IS
  'Private. Records that a known device of this login holds a session, and what its next sessions inherit.';
REVOKE ALL ON FUNCTION latch._note_device_signed_in(text, text, bigint) FROM PUBLIC;
