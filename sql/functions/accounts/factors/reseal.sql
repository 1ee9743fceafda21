CREATE OR REPLACE FUNCTION latch.reseal(account uuid, old_sealed bytea, new_sealed bytea)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  -- Lock the account first, as a sign-in does: that takes a factor and then an enrolment, the other way round.
  PERFORM FROM latch.accounts a WHERE a.id = account FOR NO KEY UPDATE;
  UPDATE latch.totp_enrolments e SET sealed = new_sealed FROM latch.sessions s
  WHERE s.id = e.session_id AND s.account_id = account AND e.sealed = old_sealed;
  UPDATE latch.factors f SET sealed = new_sealed WHERE f.account_id = account AND f.sealed = old_sealed;
END
$$;

COMMENT ON FUNCTION latch.reseal(uuid, bytea, bytea) IS
  'Replaces an encrypted factor or TOTP enrolment with the same one under a newer key, unless it has changed since it '
  'was read.';
REVOKE ALL ON FUNCTION latch.reseal(uuid, bytea, bytea) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.reseal(uuid, bytea, bytea) TO latch_server;
