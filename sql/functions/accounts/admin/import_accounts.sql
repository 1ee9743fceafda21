CREATE OR REPLACE FUNCTION latch.import_accounts(
  emails text[], password_hashes text[], hash_kinds text[], dry_run boolean, last_batch boolean)
RETURNS TABLE (folded_email text, is_new boolean)
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_none CONSTANT boolean[] := array_fill(false, ARRAY[coalesce(cardinality(emails), 0)]);
BEGIN
  RETURN QUERY
    SELECT i.folded_email, i.is_new
    FROM latch.import_accounts_with_states(emails, password_hashes, hash_kinds, v_none, v_none, dry_run, last_batch) i;
END
$$;

COMMENT ON FUNCTION latch.import_accounts(text[], text[], text[], boolean, boolean) IS
  'Makes an account for each email that has none. Returns a row an email, in order: its folded form (null if it is no '
  'address) and whether it is new. Send all batches in one transaction; the last drops the new accounts'' earlier '
  'failures.';
REVOKE ALL ON FUNCTION latch.import_accounts(text[], text[], text[], boolean, boolean) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.import_accounts(text[], text[], text[], boolean, boolean) TO latch_admin;
