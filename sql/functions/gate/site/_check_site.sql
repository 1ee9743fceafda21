CREATE OR REPLACE FUNCTION latch._check_site(
  rules latch.policies, budget_key text, spelling text, host inet, pass text)
RETURNS latch.site_check
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_siege latch.siege_log;
  v_until timestamptz;
  v_ban cidr;
BEGIN
  -- Every stranger's claim asks about bans and sieges by hand, and there is mostly neither. So ask cheaply first.
  PERFORM FROM latch.bans b WHERE b.network >>= host UNION ALL
  SELECT FROM latch.siege_log s WHERE s.policy = rules.name AND s.refills_at IS NULL AND s.ends_at > now();

  IF FOUND THEN
    SELECT b.network, b.until INTO v_ban, v_until FROM latch.bans b
    WHERE b.network >>= host AND (b.until > clock_timestamp()) IS NOT FALSE
      AND NOT EXISTS (SELECT FROM latch.ban_exceptions e WHERE e.network >>= host) ORDER BY 2 DESC, 1 DESC;
    IF FOUND THEN
      PERFORM latch._count_refusal(NULL, v_ban);
      RETURN ROW('banned', least(v_until, clock_timestamp() + interval '1 hour'), false)::latch.site_check;
    END IF;
    SELECT * INTO v_siege FROM latch.siege_log s
    WHERE s.policy = rules.name AND s.refills_at IS NULL AND s.ends_at > clock_timestamp();
  ELSIF rules.site_limit IS NULL AND pass IS NULL THEN
    RETURN NULL;
  END IF;

  -- Whoever is on an exempt network, has shown who they are or has a pass is no stranger.
  IF host <<= ANY (rules.exempt_networks) OR current_setting('latch.claiming_for_owner', true) = 'on' THEN
    RETURN NULL;
  ELSIF pass IS NOT NULL THEN
    DELETE FROM latch.passes p
    WHERE p.token_hash = latch._token_hash(pass) AND (p.policy, p.login) = (rules.name, spelling)
      AND p.expires_at > clock_timestamp();
    IF FOUND THEN
      RETURN NULL;
    END IF;
  END IF;

  IF v_siege.id IS NULL AND rules.site_limit IS NOT NULL THEN
    v_siege := latch._siege_if_spent(rules);
  END IF;
  IF v_siege.ends_at IS NOT NULL THEN
    PERFORM latch._count_refusal(v_siege.id, NULL);
    RETURN ROW('besieged', v_siege.ends_at, false)::latch.site_check;
  ELSIF rules.site_limit IS NULL THEN
    RETURN NULL;
  END IF;

  -- An address or a login that has had enough is besieged by itself, unless a quota or a pause refuses it anyway.
  v_until := latch._had_enough_until(rules, budget_key, spelling, host);
  IF v_until IS NOT NULL THEN
    -- Not _spent_quotas: it scans the policies, and with scans off PostgreSQL would JIT-compile that on every call.
    PERFORM FROM latch.quotas q
    WHERE q.login_key IN ('', budget_key)
      AND (q.network, q.policy, q.device_id) = (latch._network_of(host), rules.name, 0)
      AND q.opened_at > clock_timestamp() - rules.rate_window
      AND q.used >= CASE q.login_key WHEN '' THEN rules.address_limit ELSE rules.pair_limit END;
    IF NOT FOUND AND coalesce((latch._read_budget(rules, budget_key, spelling, 0)).outcome, 'compare') = 'compare' THEN
      RETURN ROW('besieged', v_until, false)::latch.site_check;
    END IF;
  END IF;
  RETURN ROW(NULL, NULL, true)::latch.site_check; -- No refusal, but comparing it will cost a unit.
END
$$;

COMMENT ON FUNCTION latch._check_site(latch.policies, text, text, inet, text) IS
  'Private. Whether a ban or a siege refuses an attempt that has no known device. It spends the attempt''s pass, if '
  'it has one, and nothing else.';
REVOKE ALL ON FUNCTION latch._check_site(latch.policies, text, text, inet, text) FROM PUBLIC;
