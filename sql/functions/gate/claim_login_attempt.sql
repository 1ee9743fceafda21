-- It returns a set, so that SELECT (claim_login_attempt(...)).* runs once and not once for each column.
-- Sequential scans are off, so that a plan made while the tables were empty still serves when an attack fills them.
-- A refusal is returned and never raised, because raising would roll the count back.
-- Rows are locked in one order: attempt, pass, address quota, address+login quota, site share, budget, device.
CREATE OR REPLACE FUNCTION latch.claim_login_attempt(
  login text, client_ip inet DEFAULT NULL, device_token text DEFAULT NULL, policy text DEFAULT 'login')
RETURNS SETOF latch.claim_result
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
AS $$
DECLARE
  v_rules  latch.policies   := latch._policy_named(policy);
  v_key    text COLLATE "C" := latch._login_key(login); -- What all its spellings share. Null if it is invalid.
  v_host   inet             := CASE WHEN v_key IS NOT NULL THEN latch._plain_address(client_ip) END;
  v_device bigint           := 0; -- 0 stands for all strangers, who share one budget.
  v_site   latch.site_check;
  v_rate   latch.rate_check;
  v_claim  latch.claim_result; -- Its outcome is null until a step decides.
BEGIN
  -- 1. Bans and sieges, which refuse before anything is spent. A known device passes both.
  IF device_token IS NOT NULL THEN
    v_device := latch._known_device(v_rules, login, device_token);
  END IF;
  IF v_key IS NULL THEN
    v_claim.outcome := 'invalid';
  ELSIF v_device = 0 THEN
    v_site := latch._check_site(v_rules, v_key, login, v_host, device_token);
    v_claim.outcome := v_site.refusal;
    v_rate.retry_at := v_site.retry_at;
  END IF;

  -- 2. The quotas: of this address, which a known device skips, then of this login from this address or device.
  IF v_claim.outcome IS NULL THEN
    IF v_device = 0 AND NOT v_host <<= ANY (v_rules.exempt_networks) THEN
      v_rate := latch._spend_quota(v_rules, v_rules.address_limit, '', v_host, 0, NULL);
    END IF;
    v_rate := latch._spend_quota(v_rules, v_rules.pair_limit, v_key, v_host, v_device, login, v_rate);
    v_claim.outcome := CASE WHEN v_rate.retry_at IS NOT NULL THEN 'rate_limited' END;
  END IF;

  -- 3. Read the budget before writing, so that a flood against a locked login takes no lock.
  IF v_claim.outcome IS NULL THEN
    v_claim := latch._read_budget(v_rules, v_key, login, v_device);
  END IF;

  -- 4. The site quota. A stranger's attempt is compared only if it gets one of the site's units.
  IF v_site.owes_unit AND coalesce(v_claim.outcome, 'compare') = 'compare' THEN
    v_rate := latch._spend_site_unit(v_rules, v_key, v_host, v_rate);
    v_claim.outcome := CASE WHEN v_rate.site_window IS NULL THEN 'besieged' ELSE v_claim.outcome END;
  END IF;

  -- 5. The latch.
  WHILE v_claim.outcome IS NULL LOOP
    -- This one statement counts the attempt and starts the pause that it earns. PostgreSQL runs SET and WHERE
    -- on the row's newest version while it holds the row's lock, so claims sent together take turns here.
    INSERT INTO latch.budgets AS b
      (login_key, policy, device_id, failures, streak, spellings, last_failure_at, locked_until)
    VALUES (v_key, v_rules.name, v_device, 1, 1, ARRAY[(login, 1, 1, clock_timestamp())::latch.spelling_failures],
            clock_timestamp(), clock_timestamp() + latch._pause_after(v_rules.delays, 1))
    ON CONFLICT ON CONSTRAINT budgets_pkey DO UPDATE
    SET (failures, streak, locked_until, spellings, last_failure_at) = (
      SELECT so_far.failures + 1, so_far.streak + 1,                                        -- the increment
             so_far.as_of + latch._pause_after(v_rules.delays, so_far.failures + 1),        -- the pause
             latch._note_failure(so_far.spellings, login, so_far.as_of), so_far.as_of
      FROM latch._failures_so_far(b, v_rules) so_far)
    WHERE (b.locked_until > clock_timestamp() OR b.streak >= v_rules.max_failures) IS NOT TRUE -- the guard
    RETURNING 'compare', b.locked_until IS NOT NULL, b.locked_until
    INTO v_claim.outcome, v_claim.latched, v_claim.locked_until;
    EXIT WHEN FOUND;
    v_claim := latch._read_budget(v_rules, v_key, login, v_device); -- Another claim has latched since step 3.
  END LOOP;
  IF v_claim.outcome <> 'compare' AND v_rate.site_window IS NOT NULL THEN
    PERFORM latch._refund_site_unit(v_rules, v_rate.site_window, v_host);
    v_rate.site_window := NULL;
  END IF;

  -- 6. The answer. A refusal that moved no counter is not logged, so a flood cannot fill the disk.
  v_claim.compare := v_claim.outcome = 'compare' OR NOT v_rules.enforced;
  IF v_claim.compare OR v_rate.address_window IS NOT NULL OR v_rate.pair_window IS NOT NULL THEN
    v_claim.attempt := latch._log_attempt(v_claim, v_rules.name, v_key, login, v_host, v_device, v_rate);
  END IF;
  RETURN NEXT latch._describe_claim(v_claim, v_rules, v_device, v_rate);
END
$$;

COMMENT ON FUNCTION latch.claim_login_attempt(text, inet, text, text) IS
'Counts an attempt before its secret is compared, and says whether to compare it. Commit before going on.
Any error means do not compare. latch.claim_result describes the columns.

Order. Bans and sieges come first, then the address''s quota, the address+login quota, the budget and the site quota.
An attempt spends at each limit that it passes, so one that meets a pause still spends quota. It adds no failure
and does not extend the pause. A refusal that moves no counter is not logged. A ban or a siege only counts it, and
spends nothing. A claim that writes survives a crash, even under synchronous_commit = off.

login. Spellings share a budget if they differ only in case, NFKC form, outer white space or invisible
(Default_Ignorable) characters, whatever the database''s locale. A budget has eight entries for spellings. Past that
the oldest merge: they still count, and no success clears them. A login that is blank or over 320 characters has
the outcome invalid. A null one is error 22023.

client_ip. IPv4-mapped and NAT64 addresses count as their IPv4 address. IPv6 counts by /56, since one customer may
hold that much. Null skips the address and address+login quotas.

device_token. A token from remember_device, offer_device or issue_pass, which fits one exact spelling. Any other
token counts as none. A known device has its own budget and its own quota of pair_limit, and skips the address''s
quota, bans and sieges. Once its budget is locked, it cannot use the strangers''. A pass or an exempt network skips
a siege, but not a ban.

Under a site quota, an address that has used its part, or a login whose strangers have failed 10 times in a row, is
besieged by itself, if nothing else would refuse the attempt.

SELECT (latch.claim_login_attempt(...)).* counts once.';
REVOKE ALL ON FUNCTION latch.claim_login_attempt(text, inet, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_login_attempt(text, inet, text, text) TO latch_app, latch_server;
