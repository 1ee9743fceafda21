CREATE OR REPLACE FUNCTION latch.policy_named(policy text)
RETURNS latch.policies
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_rules latch.policies;
BEGIN
  SELECT * INTO v_rules FROM latch.policies p WHERE p.name = policy COLLATE "C";
  IF NOT FOUND THEN
    PERFORM latch.refuse_unknown_policy(policy);
  END IF;
  RETURN v_rules;
END
$$;

COMMENT ON FUNCTION latch.policy_named(text) IS
  'Private. The policy, or error 22023.';
REVOKE ALL ON FUNCTION latch.policy_named(text) FROM PUBLIC;
