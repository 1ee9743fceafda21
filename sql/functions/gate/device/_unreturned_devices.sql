CREATE OR REPLACE FUNCTION latch._unreturned_devices(spelling text)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN (SELECT count(*) FROM latch.devices d
          WHERE (d.login_key, d.policy, d.login) = (latch._login_key(spelling) COLLATE "C", 'login', spelling)
            AND d.presented_at IS NULL);
END
$$;

COMMENT ON FUNCTION latch._unreturned_devices(text) IS
  'Private. How many of a spelling''s device tokens have never been presented.';
REVOKE ALL ON FUNCTION latch._unreturned_devices(text) FROM PUBLIC;
