CREATE OR REPLACE FUNCTION latch.diagnose_login(login text)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE ROWS 3
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_obstacles CONSTANT text[] := ARRAY[
    'former_email', 'disabled', 'reset_forced', 'no_password', 'blocked', 'breached_password', 'locked',
    'device_locked', 'device_limited', 'banned', 'address_limited', 'besieged', 'address_besieged', 'login_besieged',
    'awaiting_code'];
  v_gravest_first CONSTANT text[] := v_obstacles || ARRAY[
    'password_known', 'address_unchecked', 'no_account', 'mail_dead', 'mail_delayed', 'mail_paused', 'wrong_password',
    'nothing_tried', 'account_unchecked', 'email_changed', 'passkey_used', 'allowed'];
  v_sees_accounts CONSTANT boolean := has_function_privilege(latch._caller(), 'latch.account_status(text)', 'EXECUTE');
  v_key text COLLATE "C" := latch._login_key(login);
  v_account latch.accounts;
BEGIN
  IF v_key IS NULL THEN
    RETURN QUERY
    SELECT true, '', 'invalid', 'The login is blank or over 320 characters, so it is always refused.',
           'Ask what they type.', '', '', NULL::timestamptz;
    RETURN;
  END IF;

  -- For a monitor the accounts are never read, so the answer cannot depend on them.
  IF v_sees_accounts THEN
    SELECT * INTO v_account FROM latch.accounts a WHERE a.email_key = latch._key_for_operator(login);
    v_key := coalesce(v_account.email_key, v_key);
  END IF;

  RETURN QUERY
  WITH causes AS (
    SELECT * FROM latch._diagnose_locks(coalesce(v_account.email, login))
    UNION ALL SELECT * FROM latch._diagnose_networks(v_key, coalesce(v_account.email, login), NULL)
    UNION ALL SELECT * FROM latch._diagnose_attempts(v_key, v_account.password_changed_at)
    UNION ALL SELECT * FROM latch._diagnose_mail(v_key)
    UNION ALL SELECT * FROM latch._diagnose_account(v_account) WHERE v_sees_accounts
    UNION ALL SELECT * FROM latch._diagnose_takeover(v_account, login)
    UNION ALL
    SELECT false, '', 'account_unchecked', 'This role may not see whether it has an account, or what stops one.',
           'If you use Latch''s accounts, ask someone with latch_support.', '', '', NULL
    WHERE NOT v_sees_accounts
  )
  SELECT c.blocks, c.policy, c.cause,
         CASE WHEN NOT p.enforced AND NOT c.blocks AND c.cause = ANY (v_obstacles)
              THEN 'In a dry run, so nobody is refused: ' ELSE '' END || c.explanation, c.fix,
         -- Only a Latch account can be mailed a link or reset.
         CASE WHEN v_sees_accounts AND v_account.id IS NULL AND c.action IN ('send_reset_link', 'waive_confirmation')
              THEN '' ELSE c.action END,
         CASE WHEN c.action = '' OR c.target <> '' THEN c.target
              ELSE coalesce(v_account.email, login) COLLATE "default" END,
         c.undo_since
  FROM (SELECT * FROM causes
        UNION ALL
        SELECT false, '', 'none', 'Nothing that was checked stands in the way.', '', '', '', NULL
        WHERE NOT EXISTS (SELECT FROM causes o WHERE o.blocks)
        UNION ALL
        SELECT false, '', 'address_unchecked',
               'Some addresses may be limited or banned now. At one that this login has never used, they would be '
               'refused and leave no trace.', 'Ask for their address, and check it.', '', '', NULL
        WHERE NOT EXISTS (SELECT FROM causes o WHERE o.blocks) AND latch._any_address_refused()) c
  LEFT JOIN latch.policies p ON p.name = c.policy
  ORDER BY c.blocks DESC, c.cause <> 'none', array_position(v_gravest_first, c.cause), c.policy, c.explanation;
END
$$;

COMMENT ON FUNCTION latch.diagnose_login(text) IS
  'Why someone cannot sign in, under every policy: a row for each cause, with what blocks first, and an explanation '
  'and a fix, in words and as a function to call. It takes an account''s id too. '
  'If nothing blocks, the first row has the cause none. These can block: invalid, disabled, '
  'reset_forced, no_password, blocked, breached_password, locked, device_locked, device_limited, banned, '
  'address_limited, besieged, address_besieged, login_besieged, awaiting_code, former_email. These only inform: '
  'allowed, no_account, mail_dead, mail_delayed, mail_paused, email_changed, passkey_used, password_known, and, of '
  'the last day, wrong_password and nothing_tried. Only support and admins are told of accounts and their second '
  'steps; a monitor gets account_unchecked. It reads the login''s last 1,000 attempts, so it misses a limit or ban '
  'on an address that the login has never used. If there may be one it says address_unchecked: ask '
  'diagnose_address.';
REVOKE ALL ON FUNCTION latch.diagnose_login(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.diagnose_login(text) TO latch_monitor, latch_support, latch_admin;
