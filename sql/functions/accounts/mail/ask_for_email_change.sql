CREATE OR REPLACE FUNCTION latch.ask_for_email_change(
  session_id uuid, new_email text, client_ip inet, device_tokens text[], login_salt text DEFAULT '')
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_account latch.accounts := latch._spend_owner_proof(session_id);
  v_typed text COLLATE "C" := btrim(new_email, E' \t\r\n');
  v_login text;
  v_key text COLLATE "C";
  v_holder record;
  v_claim latch.claim_result;
  v_spent_until timestamptz;
  v_take_back bigint := latch._take_back_of_session(session_id);
  v_link uuid;
BEGIN
  IF latch._can_be_mailed(v_typed) IS NOT TRUE OR NOT latch._looks_like_email(latch._login_key(v_typed))
     OR v_typed = v_account.email THEN
    SELECT false, 'invalid' INTO v_claim.compare, v_claim.outcome;
    RETURN NEXT latch._describe_claim(v_claim, latch._policy_named('mail'), 0, NULL);
    RETURN;
  END IF;

  -- Whatever the asker can see is settled before the address is looked up.
  v_login := latch._login_for(v_typed, login_salt);
  v_claim := latch._claim_mail(v_login, client_ip, device_tokens, asker => v_account.id);
  IF v_claim.compare OR v_claim.outcome = 'locked' THEN
    v_spent_until := (latch._mail_limit('email_change', v_typed, v_claim.compare)).spent_until;
    v_claim.compare := v_spent_until IS NULL;
    v_claim.outcome := CASE WHEN v_claim.compare THEN 'compare' ELSE 'rate_limited' END;
    v_claim.retry_after := CASE WHEN NOT v_claim.compare THEN latch._seconds_until(v_spent_until) END;
  END IF;
  RETURN NEXT v_claim;
  IF NOT v_claim.compare THEN
    RETURN;
  END IF;
  PERFORM latch._tell_owner(v_account, 'email_change_asked', v_take_back);
  PERFORM latch._end_email_change(v_account.id);
  UPDATE latch.accounts a SET pending_email = v_typed WHERE a.id = v_account.id;

  v_key := latch._login_key(v_login);
  SELECT a.id, a.email INTO v_holder FROM latch.accounts a WHERE a.email_key = v_key AND a.id <> v_account.id
  UNION ALL
  SELECT t.account_id, t.email FROM latch._take_backs_to(v_key) t WHERE t.account_id <> v_account.id
  LIMIT 1;
  IF NOT FOUND THEN
    v_link := latch._queue_mail('email_change', v_typed, v_account.id, 'email_change', NULL, request => v_claim);
    UPDATE latch.mail m SET asker_take_back_id = v_take_back WHERE m.id = v_link;
  ELSE
    -- Mail the stored address. The typed one may be a look-alike that belongs to someone else.
    PERFORM latch._queue_mail('email_taken', v_holder.email, v_holder.id, NULL, NULL, request => v_claim);
  END IF;
END
$$;

COMMENT ON FUNCTION latch.ask_for_email_change(uuid, text, inet, text[], text) IS
  'Call after prove_owner: counts a request under the mail policy, and mails the new address a link in place of the '
  'last. If compare is false, nothing is mailed and the last link still works. The result is the same whoever has '
  'that email; the outcome is invalid if it is no address, or the present one. The link is ended by a newer request, '
  'cancel_email_change, a new password, force_reset, reset_factors or disable_account, and by its address getting an '
  'account. login_salt is as for claim_password_attempt.';
REVOKE ALL ON FUNCTION latch.ask_for_email_change(uuid, text, inet, text[], text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.ask_for_email_change(uuid, text, inet, text[], text) TO latch_server;
