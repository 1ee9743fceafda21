CREATE OR REPLACE FUNCTION latch._policy_named(policy text)
RETURNS latch.policies
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_rules latch.policies;
BEGIN
  SELECT * INTO v_rules FROM latch.policies p WHERE p.name = policy COLLATE "C";
  IF NOT FOUND THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('there is no policy named %L', left(policy, 63)),
      HINT = 'Pass a name from latch.policies, or add one: INSERT INTO latch.policies (name) VALUES (...)';
  END IF;
  RETURN v_rules;
END
$$;

COMMENT ON FUNCTION latch._policy_named(text) IS
  'Private. The policy, or error 22023.';
REVOKE ALL ON FUNCTION latch._policy_named(text) FROM PUBLIC;
