CREATE OR REPLACE FUNCTION latch._reserve_email(folded text, for_account uuid)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := folded;
  v_twin text COLLATE "C" := latch._twin_key(folded);
BEGIN
  -- A new account locks its row before the gate's, and a change of email after them, so the two take turns here.
  PERFORM pg_advisory_xact_lock(hashtext('latch emails'), hashtext(least(v_key, v_twin)));
  -- The unique constraint cannot see that the two forms of a domain are one, so such emails take turns with imports.
  IF v_twin IS NOT NULL THEN
    PERFORM pg_advisory_xact_lock(hashtext('latch twin keys'));
  END IF;
  RETURN NOT latch._is_held_for_take_back(v_key, for_account) AND NOT EXISTS (
    SELECT FROM latch.accounts a WHERE a.email_key IN (v_key, v_twin) AND a.id IS DISTINCT FROM for_account);
END
$$;

COMMENT ON FUNCTION latch._reserve_email(text, uuid) IS
  'Private. Whether no other account has any spelling of this email, or could take it back. Until the commit, only '
  'an import can take it.';
REVOKE ALL ON FUNCTION latch._reserve_email(text, uuid) FROM PUBLIC;
