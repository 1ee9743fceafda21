CREATE OR REPLACE FUNCTION latch.refuse_unknown_policy(policy text)
RETURNS void
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RAISE invalid_parameter_value USING
    MESSAGE = format('there is no policy named %L', left(policy, 63)),
    HINT = 'Pass a name from latch.policies, or add one: INSERT INTO latch.policies (name) VALUES (...)';
END
$$;

COMMENT ON FUNCTION latch.refuse_unknown_policy(text) IS
  'Private. Raises 22023.';
REVOKE ALL ON FUNCTION latch.refuse_unknown_policy(text) FROM PUBLIC;
