CREATE OR REPLACE FUNCTION latch._is_held_for_take_back(folded text, for_account uuid)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN EXISTS (SELECT FROM latch._take_backs_to(folded) t WHERE t.account_id IS DISTINCT FROM for_account);
END
$$;

COMMENT ON FUNCTION latch._is_held_for_take_back(text, uuid) IS
  'Private. Whether a live link could give this email back to some other account.';
REVOKE ALL ON FUNCTION latch._is_held_for_take_back(text, uuid) FROM PUBLIC;
