CREATE OR REPLACE FUNCTION latch._is_held_for_take_back(folded text, for_account uuid)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := folded;
  v_twin text COLLATE "C" := latch._twin_key(folded);
BEGIN
  RETURN EXISTS (
    SELECT FROM latch.take_backs t
    WHERE t.email_key IN (v_key, v_twin) AND t.account_id IS DISTINCT FROM for_account
      AND t.expires_at > clock_timestamp());
END
$$;

COMMENT ON FUNCTION latch._is_held_for_take_back(text, uuid) IS
  'Private. Whether a live link could give this email back to some other account.';
REVOKE ALL ON FUNCTION latch._is_held_for_take_back(text, uuid) FROM PUBLIC;
