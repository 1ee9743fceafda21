CREATE OR REPLACE FUNCTION latch._pick_device(email text, device_tokens text[])
RETURNS text
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_rules latch.policies;
BEGIN
  IF cardinality(device_tokens) = 0 THEN -- As in most of a flood.
    RETURN NULL;
  END IF;
  v_rules := latch._policy_named('login');
  RETURN (SELECT token FROM unnest(device_tokens[:20]) token
          WHERE latch._known_device(v_rules, email, token) <> 0 LIMIT 1);
END
$$;

COMMENT ON FUNCTION latch._pick_device(text, text[]) IS
  'Private. Which of the tokens in a shared browser is valid for this email, if any.';
REVOKE ALL ON FUNCTION latch._pick_device(text, text[]) FROM PUBLIC;
