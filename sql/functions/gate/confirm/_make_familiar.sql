CREATE OR REPLACE FUNCTION latch._make_familiar(rules latch.policies, spelling text, client_ip inet)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(spelling);
  v_network cidr := latch._network_of(latch._plain_address(client_ip));
BEGIN
  IF v_key IS NULL OR v_network IS NULL OR rules.familiar_for IS NULL THEN
    RETURN;
  END IF;
  PERFORM latch._lock_devices(rules.name, v_key);
  UPDATE latch.familiar_addresses f SET seen_at = clock_timestamp()
  WHERE (f.login_key, f.network, f.policy, f.login) = (v_key, v_network, rules.name, spelling);
  IF NOT FOUND THEN
    DELETE FROM latch.familiar_addresses WHERE ctid = ANY (ARRAY(
      SELECT f.ctid FROM latch.familiar_addresses f
      WHERE (f.login_key, f.policy, f.login) = (v_key, rules.name, spelling)
      ORDER BY f.seen_at DESC OFFSET 9));
    INSERT INTO latch.familiar_addresses (login_key, network, policy, login, seen_at)
    VALUES (v_key, v_network, rules.name, spelling, clock_timestamp());
  END IF;
END
$$;

COMMENT ON FUNCTION latch._make_familiar(latch.policies, text, inet) IS
  'Private. Records a sign-in from this address, and keeps the last 10 addresses of the exact spelling.';
REVOKE ALL ON FUNCTION latch._make_familiar(latch.policies, text, inet) FROM PUBLIC;
