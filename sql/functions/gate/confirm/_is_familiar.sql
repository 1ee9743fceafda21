CREATE OR REPLACE FUNCTION latch._is_familiar(rules latch.policies, spelling text, client_ip inet)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(spelling);
  v_network cidr := latch._network_of(latch._plain_address(client_ip));
  v_since timestamptz := clock_timestamp() - rules.familiar_for;
BEGIN
  PERFORM FROM latch.familiar_addresses f
  WHERE (f.login_key, f.network, f.policy, f.login) = (v_key, v_network, rules.name, spelling) AND f.seen_at > v_since
    AND NOT EXISTS (SELECT FROM latch.device_revocations r WHERE r.policy = rules.name AND r.revoked_at >= f.seen_at);
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  -- An address that more than 10 logins sign in from is a proxy, a carrier or a VPN, which a thief can use too.
  PERFORM FROM latch.familiar_addresses f
  WHERE (f.network, f.policy) = (v_network, rules.name) AND f.seen_at > v_since OFFSET 10 LIMIT 1;
  RETURN NOT FOUND;
END
$$;

COMMENT ON FUNCTION latch._is_familiar(latch.policies, text, inet) IS
  'Private. Whether a right password from this address needs no code.';
REVOKE ALL ON FUNCTION latch._is_familiar(latch.policies, text, inet) FROM PUBLIC;
