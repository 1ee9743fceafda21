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
  v_login   text COLLATE "C" := login;
  v_key     text COLLATE "C" := latch.login_key(login); -- What all its spellings share.
  v_host    inet             := latch.plain_address(client_ip);
  v_network cidr             := latch.network_of(v_host);
  v_now     timestamptz      := clock_timestamp();
  v_device  bigint           := 0; -- 0 is the budget that all strangers share.
  v_rules   record;
  v_budget  record;
  v_streak  integer;
  v_outcome text; -- Null until a gate has decided.
  v_compare boolean;
  v_attempt uuid;
  v_retry_at       timestamptz;
  v_locked_until   timestamptz;
  v_address_spent  boolean;
  v_pair_spent     boolean;
  v_pair_limit     integer;
  v_address_window timestamptz := v_now; -- These three start as a new quota would stand.
  v_pair_window    timestamptz := v_now;
  v_pair_used      integer     := 1;
BEGIN
  -- Rows are locked in one order everywhere: attempt, address, address+login, budget, device.
  -- A refusal is returned, never raised: raising would roll the count back.
  -- An attack mostly brings new keys, so each gate first tries a bare INSERT, which is far cheaper than an upsert.

  SELECT p.name, p.delays, p.reveals_wait, p.max_failures, p.rate_window, p.pair_limit, p.address_limit,
         p.exempt_networks, p.enforced, p.refusal_text,
         (SELECT q.opened_at + p.rate_window FROM latch.quotas q
          WHERE (q.login_key, q.network, q.policy, q.device_id) = ('', v_network, p.name, 0)
            AND q.used >= p.address_limit) AS address_full_until
  INTO v_rules FROM latch.policies p WHERE p.name = policy COLLATE "C";

  IF NOT FOUND THEN
    PERFORM latch.refuse_unknown_policy(policy);
  ELSIF v_key IS NULL THEN
    v_outcome := 'invalid';
    v_host := NULL;
  ELSIF device_token IS NOT NULL THEN
    v_device := latch.known_device(latch.policy_named(policy), v_login, device_token);
  END IF;

  -- Gate 1: the address. A known device skips it, and has one quota at gate 2 wherever it is.
  IF v_device <> 0 THEN
    v_network := '::/0';
  ELSIF v_host IS NULL OR v_rules.address_limit IS NULL OR v_host <<= ANY (v_rules.exempt_networks) THEN
    NULL;
  ELSIF v_rules.address_full_until > v_now THEN
    v_outcome := 'rate_limited';
    v_retry_at := v_rules.address_full_until;
  ELSE
    INSERT INTO latch.quotas (login_key, network, policy, device_id, used, opened_at)
    VALUES ('', v_network, v_rules.name, 0, 1, v_now) ON CONFLICT DO NOTHING;
    v_address_spent := FOUND;
    IF NOT FOUND THEN
      SELECT spent, opened_at INTO v_address_spent, v_address_window
      FROM latch.spend_quota(v_rules.name, v_rules.rate_window, v_rules.address_limit, '', v_network, 0, NULL);
      IF NOT v_address_spent THEN
        v_outcome := 'rate_limited';
        v_retry_at := v_address_window + v_rules.rate_window;
      END IF;
    END IF;
  END IF;

  -- Gate 2: this login from this address or device.
  IF v_host IS NOT NULL AND v_rules.pair_limit IS NOT NULL THEN
    v_pair_limit := v_rules.pair_limit;
    IF v_outcome IS NOT NULL THEN
      -- Already refused: spend nothing, and read the quota only for the headers.
      SELECT false, q.used, q.opened_at INTO v_pair_spent, v_pair_used, v_pair_window FROM latch.quotas q
      WHERE (q.login_key, q.network, q.policy, q.device_id) = (v_key, v_network, v_rules.name, 0)
        AND q.opened_at > v_now - v_rules.rate_window;
    ELSE
      INSERT INTO latch.quotas (login_key, network, policy, device_id, used, opened_at, spelling)
      VALUES (v_key, v_network, v_rules.name, v_device, 1, v_now, v_login) ON CONFLICT DO NOTHING;
      v_pair_spent := FOUND;
      IF NOT FOUND THEN
        SELECT spent, used, opened_at INTO v_pair_spent, v_pair_used, v_pair_window
        FROM latch.spend_quota(v_rules.name, v_rules.rate_window, v_pair_limit, v_key, v_network, v_device, v_login);
      END IF;
    END IF;
    IF NOT v_pair_spent AND v_pair_used >= v_pair_limit THEN
      v_outcome := 'rate_limited';
      v_retry_at := greatest(v_retry_at, v_pair_window + v_rules.rate_window);
    END IF;
  END IF;

  -- Gate 3: the login's own budget. A first failure that earns no pause is only a new row.
  IF v_outcome IS NULL THEN
    INSERT INTO latch.budgets (login_key, policy, device_id, spellings, failures, streak, last_failure_at)
    SELECT v_key, v_rules.name, v_device, ARRAY[ROW(v_login, 1, 1, v_now)::latch.spelling_failures], 1, 1, v_now
    WHERE v_rules.delays[1] = '0'
      AND NOT EXISTS (SELECT FROM latch.exemptions e WHERE (e.login_key, e.policy, e.login) = (v_key, v_rules.name, v_login))
    ON CONFLICT DO NOTHING;
    v_outcome := CASE WHEN FOUND THEN 'compare' END;
  END IF;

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
      v_locked_until := v_budget.locked_until;
      v_retry_at := CASE WHEN v_rules.reveals_wait THEN v_locked_until END;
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
        FROM latch.add_failure(b, latch.policy_named(v_rules.name), v_login, clock_timestamp()) n)
      WHERE (b.locked_until > clock_timestamp() OR b.streak >= v_rules.max_failures) IS NOT TRUE
      RETURNING b.locked_until, b.streak INTO v_locked_until, v_streak;

      -- No row means that another claim latched since our read: go round, and read why.
      v_outcome := CASE WHEN FOUND THEN 'compare' END;

      -- VALUES alone is computed before any wait, so a pause that a new row starts is timed again.
      IF v_streak = 1 AND v_locked_until IS NOT NULL THEN
        UPDATE latch.budgets b SET locked_until = clock_timestamp() + latch.pause_after(v_rules.delays, 1)
        WHERE (b.login_key, b.policy, b.device_id) = (v_key, v_rules.name, v_device)
        RETURNING b.locked_until INTO v_locked_until;
      END IF;
    END IF;
  END LOOP;

  v_compare := v_outcome = 'compare' OR NOT v_rules.enforced;

  -- A refusal that moved no counter writes nothing, so a flood cannot fill the disk.
  IF v_compare OR v_address_spent OR v_pair_spent THEN
    v_attempt := latch.new_attempt_id();
    INSERT INTO latch.attempt_log
      (id, at, xact, policy, login, login_key, client_ip, device_id, outcome, compared, latched, address_window, pair_window)
    VALUES (v_attempt, clock_timestamp(), pg_current_xact_id(), v_rules.name, left(v_login, 320), v_key,
            v_host, v_device, v_outcome, v_compare, v_outcome = 'compare' AND v_locked_until IS NOT NULL,
            CASE WHEN v_address_spent THEN v_address_window END, CASE WHEN v_pair_spent THEN v_pair_window END);

    IF v_device <> 0 THEN
      UPDATE latch.devices d SET presented_at = clock_timestamp() WHERE d.id = v_device;
    END IF;

    -- A crash must not give a guess back. Unlike a SET clause, this holds until the commit.
    IF current_setting('synchronous_commit') = 'off' THEN
      PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
  END IF;

  RETURN NEXT ROW(
    /* compare        */ v_compare,
    /* attempt        */ CASE WHEN v_compare THEN v_attempt END,
    /* outcome        */ v_outcome,
    /* retry_after    */ CASE WHEN v_retry_at IS NOT NULL AND NOT v_compare THEN latch.seconds_until(v_retry_at) END,
    /* locked_until   */ v_locked_until,
    /* latched        */ v_outcome = 'compare' AND v_locked_until IS NOT NULL,
    /* known_device   */ v_device <> 0,
    /* rate_limit     */ v_pair_limit,
    /* rate_remaining */ v_pair_limit - least(v_pair_limit, coalesce(v_pair_used, 0)),
    /* rate_reset     */ CASE WHEN v_pair_limit IS NOT NULL THEN latch.seconds_until(coalesce(v_pair_window, v_now) + v_rules.rate_window) END,
    /* message        */ v_rules.refusal_text,
    /* rate_window    */ CASE WHEN v_pair_limit IS NOT NULL THEN ceil(date_part('epoch', v_rules.rate_window))::integer END,
    /* locked_for     */ CASE WHEN v_locked_until IS NOT NULL THEN latch.seconds_until(v_locked_until) END
  )::latch.claim_result;
END
$$;

COMMENT ON FUNCTION latch.claim_login_attempt(text, inet, text, text) IS
  'Counts an attempt before its secret is compared, and says whether to compare it. Commit before going on. Any error means do not compare.';
REVOKE ALL ON FUNCTION latch.claim_login_attempt(text, inet, text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.claim_login_attempt(text, inet, text, text) TO latch_app, latch_server;
