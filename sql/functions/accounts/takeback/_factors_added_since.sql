CREATE OR REPLACE FUNCTION latch._factors_added_since(account latch.accounts, since timestamptz)
RETURNS TABLE (kind text, added_at timestamptz)
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN QUERY
  SELECT * FROM (
    SELECT 'passkey', k.created_at FROM latch.passkeys k WHERE k.account_id = account.id
    UNION SELECT f.kind, f.created_at FROM latch.factors f WHERE f.account_id = account.id
    UNION SELECT 'recovery', r.created_at FROM latch.recovery_codes r WHERE r.account_id = account.id
    UNION SELECT 'passkey_required', account.passkey_required_at WHERE account.passkey_required) held (what, at)
  WHERE held.at >= since;
END
$$;

COMMENT ON FUNCTION latch._factors_added_since(latch.accounts, timestamptz) IS
  'Private. What _undo_since would remove.';
REVOKE ALL ON FUNCTION latch._factors_added_since(latch.accounts, timestamptz) FROM PUBLIC;
