CREATE OR REPLACE FUNCTION latch._keeps_cookies(account latch.accounts, user_agent text, device_tokens text[])
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  IF cardinality(device_tokens) > 0 OR starts_with(user_agent, 'Mozilla/') THEN
    RETURN true;
  END IF;
  -- A phone's app looks like a script. It gets the benefit of the doubt until half the places have gone to waste.
  RETURN 2 * latch._unreturned_devices(account.email) < (latch._policy_named('login')).max_devices;
END
$$;

COMMENT ON FUNCTION latch._keeps_cookies(latch.accounts, text, text[]) IS
  'Private. Whether a client is likely to bring a device token back. One that is not may evict no browser.';
REVOKE ALL ON FUNCTION latch._keeps_cookies(latch.accounts, text, text[]) FROM PUBLIC;
