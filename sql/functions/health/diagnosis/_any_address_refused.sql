CREATE OR REPLACE FUNCTION latch._any_address_refused()
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SET enable_bitmapscan = off -- It would read the whole index before the first row.
AS $$
BEGIN
  -- No index finds the spent ones, and a flood brings very many addresses.
  IF EXISTS (SELECT FROM latch.quotas q WHERE q.login_key = '' OFFSET 5000)
     OR EXISTS (SELECT FROM latch.site_addresses OFFSET 5000) THEN
    RETURN true;
  END IF;
  RETURN EXISTS (SELECT FROM latch.banned_networks, latch.policies p WHERE p.enforced)
    OR EXISTS (SELECT FROM latch._spent_quotas q JOIN latch.policies p ON p.name = q.policy
               WHERE q.login_key = '' AND p.enforced AND p.name <> 'mail')
    OR EXISTS (SELECT FROM latch.site_addresses a JOIN latch.policies p ON p.name = a.policy
               WHERE p.enforced AND p.site_limit IS NOT NULL AND a.used >= latch._site_part(p.site_limit)
                 AND a.opened_at > now() - p.site_window);
END
$$;

COMMENT ON FUNCTION latch._any_address_refused() IS
  'Private. Whether a ban or a quota now refuses some address, whichever login it tries. True too if there are '
  'too many addresses to check.';
REVOKE ALL ON FUNCTION latch._any_address_refused() FROM PUBLIC;
