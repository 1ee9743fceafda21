CREATE OR REPLACE FUNCTION latch.request_challenge(challenge text, client_ip inet, device_tokens text[])
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch.policy_named('login');
  v_host inet := latch.plain_address(client_ip);
  v_device bigint;
  v_quota record;
  v_claim latch.claim_result;
BEGIN
  SELECT true, 'compare', false, false, ''
  INTO v_claim.compare, v_claim.outcome, v_claim.latched, v_claim.known_device, v_claim.message;

  IF v_rules.address_limit IS NOT NULL AND NOT v_host <<= ANY (v_rules.exempt_networks) THEN
    -- A known device has a quota of its own, so a stranger behind the same NAT cannot take the passkey away.
    SELECT coalesce(min(latch.known_device(v_rules, d.login, token)), 0) INTO v_device
    FROM unnest(device_tokens[:20]) token JOIN latch.devices d ON d.token_hash = latch.token_hash(token);

    -- No folded login has capitals, so this key is nobody's.
    v_quota := latch.spend_quota(v_rules.name, v_rules.rate_window, v_rules.address_limit, 'CHALLENGE',
                                 CASE WHEN v_device = 0 THEN latch.network_of(v_host) ELSE '::/0' END, v_device, NULL);
    v_claim.known_device := v_device <> 0;
    v_claim.rate_limit := v_rules.address_limit;
    v_claim.rate_remaining := greatest(0, v_rules.address_limit - v_quota.used);
    v_claim.rate_reset := latch.seconds_until(v_quota.opened_at + v_rules.rate_window);
    v_claim.rate_window := ceil(date_part('epoch', v_rules.rate_window));
    IF NOT v_quota.spent THEN
      v_claim.outcome := 'rate_limited';
      v_claim.compare := NOT v_rules.enforced;
      v_claim.retry_after := CASE WHEN v_rules.enforced THEN v_claim.rate_reset END;
    END IF;
  END IF;

  IF v_claim.compare THEN
    INSERT INTO latch.challenges (token_hash) VALUES (latch.token_hash(challenge));
  END IF;
  RETURN NEXT v_claim;
END
$$;

COMMENT ON FUNCTION latch.request_challenge(text, inet, text[]) IS
  'Stores a challenge to sign in with a passkey, if compare is true. Each address or known device may ask as often as the address_limit of the login policy.';
REVOKE ALL ON FUNCTION latch.request_challenge(text, inet, text[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.request_challenge(text, inet, text[]) TO latch_server;
