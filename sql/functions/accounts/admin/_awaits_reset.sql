CREATE OR REPLACE FUNCTION latch._awaits_reset(account latch.accounts)
RETURNS boolean
LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
  RETURN account.password_hash IS NULL AND account.password_changed_at IS NOT NULL;
END
$$;

COMMENT ON FUNCTION latch._awaits_reset(latch.accounts) IS
  'Private. Whether force_reset has voided the password, and the owner has yet to choose another.';
REVOKE ALL ON FUNCTION latch._awaits_reset(latch.accounts) FROM PUBLIC;
