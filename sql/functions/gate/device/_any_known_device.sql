CREATE OR REPLACE FUNCTION latch._any_known_device(rules latch.policies, device_tokens text[])
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN (SELECT coalesce(min(latch._known_device(rules, d.login, token)), 0)
          FROM unnest(device_tokens[:20]) token JOIN latch.devices d ON d.token_hash = latch._token_hash(token));
END
$$;

COMMENT ON FUNCTION latch._any_known_device(latch.policies, text[]) IS
  'Private. The id of a device that one of a browser''s tokens stands for, whatever its login, or 0.';
REVOKE ALL ON FUNCTION latch._any_known_device(latch.policies, text[]) FROM PUBLIC;
