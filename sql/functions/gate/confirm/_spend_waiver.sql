CREATE OR REPLACE FUNCTION latch._spend_waiver(rules latch.policies, spelling text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  DELETE FROM latch.waivers w
  WHERE (w.login_key, w.policy, w.login) = (latch._login_key(spelling) COLLATE "C", rules.name, spelling)
    AND w.expires_at > clock_timestamp();
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch._spend_waiver(latch.policies, text) IS
  'Private. Spends the waiver of this exact spelling. False if it has none.';
REVOKE ALL ON FUNCTION latch._spend_waiver(latch.policies, text) FROM PUBLIC;
