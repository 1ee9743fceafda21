CREATE OR REPLACE FUNCTION latch.remove_account(email text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_key text COLLATE "C" := latch._key_for_operator(email);
  -- Before the account existed, its email may have been counted under the domain's other form.
  v_twin text COLLATE "C" := (SELECT twin FROM latch._twin_key(v_key) twin WHERE latch._account_key(twin) = v_key);
  v_account latch.accounts;
  v_former text[];
  v_policy text;
BEGIN
  -- The bulk of the work comes before the account is locked. If there is no account, the error undoes it.
  PERFORM latch._forget_old_attempts(v_key);
  PERFORM latch._forget_old_attempts(a.id::text) FROM latch.accounts a WHERE a.email_key = v_key;

  v_account := latch._account_named(email);
  -- Former and pending emails go too, unless another account has one now or could take it back.
  v_former := ARRAY(
    SELECT e.email_key FROM (
      SELECT f.email_key FROM latch.former_emails f WHERE f.account_id = v_account.id
      UNION SELECT latch._login_key(pending) FROM unnest(array_remove(ARRAY[v_account.pending_email], NULL)) pending) e
    WHERE NOT EXISTS (SELECT FROM latch.accounts a WHERE a.email_key = latch._account_key(e.email_key))
      AND NOT latch._is_held_for_take_back(e.email_key, v_account.id));
  PERFORM latch._drop_reason_naming(ARRAY[v_account.email, v_twin, v_account.id::text] || v_former);
  -- The mail policy goes first, as in a request for an unlock mail, which then locks the login's devices.
  FOR v_policy IN SELECT p.name FROM latch.policies p ORDER BY p.name <> 'mail', p.name LOOP
    PERFORM latch.forget_login(v_account.email, v_policy);
    PERFORM latch.forget_login(v_account.id::text, v_policy);
    PERFORM latch.forget_login(v_twin, v_policy) WHERE v_twin IS NOT NULL;
    PERFORM latch.forget_login(former, v_policy) FROM unnest(v_former) former;
  END LOOP;
  -- admin_log also has rows for policies that were deleted, which the loop above did not visit.
  PERFORM latch._unname_actions(ARRAY[v_key, v_twin, v_account.id::text] || v_former);

  -- Delete the account after the gate's rows. A claim that holds a budget may be about to queue mail, and the
  -- foreign key would make it wait for a deleted account.
  DELETE FROM latch.accounts a WHERE a.id = v_account.id;
  -- Or a second call would find an earlier holder of this email, and erase that account.
  DELETE FROM latch.former_emails f WHERE f.email_key IN (v_key, v_twin);
  -- Sign-up mail has no account_id, so the cascade missed it.
  DELETE FROM latch.mail m WHERE m.email_key = ANY (ARRAY[v_key, v_twin] || v_former);
  PERFORM latch._log_action('remove_account', 'login', NULL, NULL);
END
$$;

COMMENT ON FUNCTION latch.remove_account(text) IS
  'Erases an account, its mail, and its id, email and former emails under every policy. Error P0002 if there is none.';
REVOKE ALL ON FUNCTION latch.remove_account(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.remove_account(text) TO latch_admin;
