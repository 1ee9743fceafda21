CREATE OR REPLACE FUNCTION latch.redeem_code(login text, code text, client_ip inet, policy text DEFAULT 'login')
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_key text COLLATE "C" := latch._login_key(login);
  v_host inet := latch._plain_address(client_ip);
  v_code latch.codes;
  v_was_earned boolean;
BEGIN
  SELECT * INTO v_code FROM latch.codes c
  WHERE c.code_hash = latch._code_hash(v_rules.name, redeem_code.login, code)
    AND (c.policy, c.login) = (v_rules.name, redeem_code.login)
    AND c.created_at > clock_timestamp() - interval '24 hours';
  IF NOT FOUND THEN
    IF NOT v_host <<= ANY (v_rules.exempt_networks) THEN
      PERFORM latch._spend_quota(v_rules, v_rules.address_limit, '', v_host, 0, NULL);
    END IF;
    RETURN NULL;
  END IF;

  PERFORM latch._lock_devices(v_rules.name, v_key);
  WITH spent AS (
    DELETE FROM latch.codes c WHERE c.login_key = v_key AND c.id = v_code.id RETURNING c.kind, c.created_at, c.policy
  ), counted AS (
    INSERT INTO latch.used_requests (asked_at, policy)
    SELECT s.created_at, s.policy FROM spent s WHERE s.kind = 'requested'
  )
  SELECT bool_or(s.kind = 'earned') INTO v_was_earned FROM spent s;
  IF v_was_earned IS NULL THEN
    RETURN NULL; -- Another call has just spent it.
  END IF;

  PERFORM latch._note_code_entered(v_code, v_was_earned, v_host);
  PERFORM latch._make_familiar(v_rules, login, v_host);
  -- Null means a wrong code, so a policy that keeps no devices gives a pass instead.
  RETURN coalesce(latch._add_device(v_rules, login, is_offer => false), latch.issue_pass(login, policy));
END
$$;

COMMENT ON FUNCTION latch.redeem_code(text, text, inet, text) IS
  'Spends a code of this exact spelling, makes the address familiar and returns a device token. Null if the code is '
  'wrong, used or over 24 hours old. Case, spaces, hyphens, and O, I or L for 0 and 1 do not matter. A wrong code '
  'spends one unit of its address''s quota. No limit or ban refuses a right one: its 60 bits need no lock, and a '
  'stranger could spend a lock. Pass client_ip only if you trust it.';
REVOKE ALL ON FUNCTION latch.redeem_code(text, text, inet, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.redeem_code(text, text, inet, text) TO latch_app, latch_server;
