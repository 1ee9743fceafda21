CREATE OR REPLACE FUNCTION latch.resend_sign_in_code(pending_token text, client_ip inet, user_agent text)
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._account_awaiting_code(pending_token);
  v_id uuid := gen_random_uuid();
BEGIN
  IF v_account.id IS NULL THEN
    RETURN 'not_pending';
  ELSIF (latch._policy_named('mail')).enforced
        AND latch._is_banned(latch._plain_address(client_ip)) THEN
    RETURN 'banned';
  ELSIF latch._earn_code(latch._policy_named('login'), v_account.email, v_id) IS NULL THEN
    RETURN 'enough_sent';
  END IF;
  PERFORM latch._queue_sign_in_code(v_account, v_id, client_ip, user_agent);
  RETURN 'queued';
END
$$;

COMMENT ON FUNCTION latch.resend_sign_in_code(text, inet, text) IS
  'Mails another code for a sign-in that awaits one. Returns queued; enough_sent, if three from the last hour are '
  'still good; banned; or not_pending.';
REVOKE ALL ON FUNCTION latch.resend_sign_in_code(text, inet, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.resend_sign_in_code(text, inet, text) TO latch_server;
