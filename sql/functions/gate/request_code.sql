CREATE OR REPLACE FUNCTION latch.request_code(login text, client_ip inet, policy text DEFAULT 'login')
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
  v_mail latch.policies := latch._policy_named('mail');
  v_key text COLLATE "C" := latch._login_key(login);
  v_host inet := latch._plain_address(client_ip);
  v_rate latch.rate_check;
BEGIN
  IF v_key IS NULL OR v_mail.enforced AND latch._is_banned(v_host) THEN
    RETURN NULL;
  END IF;
  -- The mail policy's budget is left alone, or a stranger who asked for codes would use up the owner's reset mails.
  IF NOT v_host <<= ANY (v_mail.exempt_networks) THEN
    v_rate := latch._spend_quota(v_mail, v_mail.address_limit, '', v_host, 0, NULL);
  END IF;
  v_rate := latch._spend_quota(v_mail, v_mail.pair_limit, v_key, v_host, 0, login, v_rate);
  IF v_rate.retry_at IS NOT NULL AND v_mail.enforced THEN
    RETURN NULL;
  END IF;
  RETURN latch._grant_code_request(v_rules, login, gen_random_uuid());
END
$$;

COMMENT ON FUNCTION latch.request_code(text, inet, text) IS
  'A code to mail to someone who is locked or besieged. It answers alike for any login, so mail it only if there is '
  'an account, and off the request''s path. Null if a ban or the mail policy''s quotas refuse the address, or the '
  'login has three requested codes that are unused: it then gets one more every 4 hours, so its owner always has a '
  'good one.';
REVOKE ALL ON FUNCTION latch.request_code(text, inet, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.request_code(text, inet, text) TO latch_app, latch_server;
