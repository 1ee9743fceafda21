CREATE OR REPLACE FUNCTION latch._inherited_take_back(account uuid, candidates bigint[])
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN (SELECT min(t.id) FROM unnest(candidates) c, latch._live_take_back(c) t WHERE t.account_id = account);
END
$$;

COMMENT ON FUNCTION latch._inherited_take_back(uuid, bigint[]) IS
  'Private. The earliest of these take-backs that is live and this account''s. It undoes all that the others would.';
REVOKE ALL ON FUNCTION latch._inherited_take_back(uuid, bigint[]) FROM PUBLIC;
