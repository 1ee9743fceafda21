CREATE OR REPLACE FUNCTION latch.claim_login_attempt(
  login text, client_ip inet DEFAULT NULL, device_token text DEFAULT NULL, policy text DEFAULT 'login')
RETURNS SETOF latch.claim_result -- SETOF, so that SELECT (claim_login_attempt(...)).* runs once and not once a column.
LANGUAGE plpgsql VOLATILE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off -- A plan made while the tables were empty must still serve when an attack fills them.
AS $$
DECLARE
  v_rules   latch.policies   := latch.policy_named(policy);
  v_login   text COLLATE "C" := login;
  v_key     text COLLATE "C" := latch.login_key(login);
  v_host    inet             := latch.plain_address(client_ip);
  v_device  bigint           := 0; -- 0 is the budget that all strangers share.
  v_outcome text;                  -- Null until a gate refuses.
  v_retry_at       timestamptz;
  v_address_window timestamptz;
  v_pair_window    timestamptz;
  v_quota   record;
  v_budget  record;
  v_streak  integer;
  v_claim   latch.claim_result;
BEGIN
  -- Rows are locked in one order everywhere: attempt, address, address+login, budget, device.
  -- A refusal is returned, never raised: raising would roll the count back.

  IF v_key IS NULL THEN
    v_outcome := 'invalid';
    v_host := NULL;
  ELSIF device_token IS NOT NULL THEN
    v_device := latch.known_device(v_rules, v_login, device_token);
  END IF;

  -- Gate 1: the address.
  IF v_host IS NOT NULL AND v_rules.address_limit IS NOT NULL AND v_device = 0
     AND NOT v_host <<= ANY (v_rules.exempt_networks) THEN
    v_quota := latch.spend_quota(v_rules, v_rules.address_limit, '', latch.network_of(v_host), 0, NULL);
    IF v_quota.spent THEN
      v_address_window := v_quota.opened_at;
    ELSE
      v_outcome := 'rate_limited';
      v_retry_at := v_quota.opened_at + v_rules.rate_window;
    END IF;
  END IF;

  -- Gate 2: this login from this address, or from this known device wherever it is.
  -- After a refusal the allowance is 0, which reads the quota for the headers and spends nothing.
  IF v_host IS NOT NULL AND v_rules.pair_limit IS NOT NULL THEN
    v_quota := latch.spend_quota(v_rules, CASE WHEN v_outcome IS NULL THEN v_rules.pair_limit ELSE 0 END, v_key,
                                 CASE WHEN v_device = 0 THEN latch.network_of(v_host) ELSE '::/0' END, v_device, v_login);
    IF v_quota.spent THEN
      v_pair_window := v_quota.opened_at;
    ELSIF v_quota.used >= v_rules.pair_limit THEN
      v_outcome := 'rate_limited';
      v_retry_at := greatest(v_retry_at, v_quota.opened_at + v_rules.rate_window);
    END IF;
    v_claim.rate_limit := v_rules.pair_limit;
    v_claim.rate_remaining := greatest(0, v_rules.pair_limit - coalesce(v_quota.used, 0));
    v_claim.rate_window := ceil(date_part('epoch', v_rules.rate_window));
    v_claim.rate_reset := latch.seconds_until(coalesce(v_quota.opened_at, clock_timestamp()) + v_rules.rate_window);
  END IF;

  -- Gate 3: the login's own budget.
  WHILE v_outcome IS NULL LOOP
    -- Read first, so that a flood against a locked login does not queue on its row.
    SELECT b.streak, b.locked_until,
           EXISTS (SELECT FROM latch.exemptions e
                   WHERE (e.login_key, e.policy, e.login) = (v_key, v_rules.name, v_login)) AS exempt
    INTO v_budget
    FROM (SELECT) one_row
    LEFT JOIN latch.budgets b ON (b.login_key, b.policy, b.device_id) = (v_key, v_rules.name, v_device);

    IF v_budget.exempt THEN
      v_outcome := 'compare';
    ELSIF v_budget.streak >= v_rules.max_failures THEN
      v_outcome := 'blocked';
    ELSIF v_budget.locked_until > clock_timestamp() THEN
      v_outcome := 'locked';
      v_claim.locked_until := v_budget.locked_until;
      v_retry_at := CASE WHEN v_rules.reveals_wait THEN v_budget.locked_until END;
    ELSE
      -- The latch. One statement counts the attempt and starts the pause it earns. PostgreSQL runs SET and WHERE
      -- on the row's newest version while holding its lock, so claims sent together take turns here.
      -- The clock is read inside, since one read before the wait for that lock would be stale.
      INSERT INTO latch.budgets AS b (login_key, policy, device_id, spellings, failures, streak, last_failure_at, locked_until)
      VALUES (v_key, v_rules.name, v_device, ARRAY[ROW(v_login, 1, 1, clock_timestamp())::latch.spelling_failures],
              1, 1, clock_timestamp(), clock_timestamp() + latch.pause_after(v_rules.delays, 1))
      ON CONFLICT ON CONSTRAINT budgets_pkey DO UPDATE
      SET (spellings, failures, streak, last_failure_at, locked_until) = (
        SELECT n.spellings, n.failures, n.streak, n.last_failure_at,
               n.last_failure_at + latch.pause_after(v_rules.delays, n.failures)
        FROM latch.add_failure(b, v_rules, v_login, clock_timestamp()) n)
      WHERE (b.locked_until > clock_timestamp() OR b.streak >= v_rules.max_failures) IS NOT TRUE
      RETURNING b.locked_until, b.streak INTO v_claim.locked_until, v_streak;

      -- No row means that another claim latched since our read: go round, and read why.
      IF FOUND THEN
        v_outcome := 'compare';
      END IF;

      -- VALUES alone is computed before any wait, so a pause that a new row starts is timed again.
      IF v_streak = 1 AND v_claim.locked_until IS NOT NULL THEN
        UPDATE latch.budgets b SET locked_until = clock_timestamp() + latch.pause_after(v_rules.delays, 1)
        WHERE (b.login_key, b.policy, b.device_id) = (v_key, v_rules.name, v_device)
        RETURNING b.locked_until INTO v_claim.locked_until;
      END IF;
    END IF;
  END LOOP;

  v_claim.outcome := v_outcome;
  v_claim.compare := v_outcome = 'compare' OR NOT v_rules.enforced;
  v_claim.latched := v_outcome = 'compare' AND v_claim.locked_until IS NOT NULL;
  v_claim.known_device := v_device <> 0;
  v_claim.message := v_rules.refusal_text;
  IF v_retry_at IS NOT NULL AND v_rules.enforced THEN
    v_claim.retry_after := latch.seconds_until(v_retry_at);
  END IF;

  -- A refusal that moved no counter writes nothing, so a flood cannot fill the disk.
  IF v_claim.compare OR v_address_window IS NOT NULL OR v_pair_window IS NOT NULL THEN
    INSERT INTO latch.attempt_log AS t
      (id, at, xact, policy, login, login_key, client_ip, device_id, outcome, compared, latched, address_window, pair_window)
    VALUES (latch.new_attempt_id(), clock_timestamp(), pg_current_xact_id(), v_rules.name, left(v_login, 320), v_key,
            v_host, v_device, v_outcome, v_claim.compare, v_claim.latched, v_address_window, v_pair_window)
    RETURNING CASE WHEN t.compared THEN t.id END INTO v_claim.attempt;

    IF v_device <> 0 THEN
      UPDATE latch.devices d SET presented_at = clock_timestamp() WHERE d.id = v_device;
    END IF;

    -- A crash must not give a guess back. Unlike a SET clause, this holds until the commit.
    IF current_setting('synchronous_commit') = 'off' THEN
      PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
  END IF;

  RETURN NEXT v_claim;
END
$$;

COMMENT ON FUNCTION latch.claim_login_attempt(text, inet, text, text) IS
  'Counts an attempt before its secret is compared, and says whether to compare it. Commit before going on. Any error means do not compare.';
REVOKE ALL ON FUNCTION latch.claim_login_attempt(text, inet, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_login_attempt(text, inet, text, text) TO latch_app, latch_server;
