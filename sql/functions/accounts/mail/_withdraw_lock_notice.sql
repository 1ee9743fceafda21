CREATE OR REPLACE FUNCTION latch._withdraw_lock_notice(account uuid, claimed uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  DELETE FROM latch.mail m WHERE m.account_id = account AND m.attempt = claimed AND m.tries = 0;
END
$$;

COMMENT ON FUNCTION latch._withdraw_lock_notice(uuid, uuid) IS
  'Private. If an attempt started a pause, clearing it has ended the pause, so the lock notice must not be sent.';
REVOKE ALL ON FUNCTION latch._withdraw_lock_notice(uuid, uuid) FROM PUBLIC;
