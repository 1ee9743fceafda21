CREATE OR REPLACE FUNCTION latch._spend_quota(
  rules latch.policies, allowance integer, quota_key text, host inet, device bigint, login text,
  INOUT rate latch.rate_check DEFAULT NULL)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  -- A known device has one quota wherever it is.
  v_network cidr := CASE WHEN device = 0 THEN latch._network_of(host) ELSE '::/0' END;
  v_over timestamptz := clock_timestamp() - rules.rate_window;
  -- A guess that saves a statement: in an attack the address has been seen before, and its next login has not.
  v_has_row boolean := quota_key = '' OR rate.retry_at IS NOT NULL;
BEGIN
  rate.shown_limit := CASE WHEN host IS NOT NULL THEN allowance END;
  IF rate.shown_limit IS NULL THEN
    RETURN;
  END IF;

  -- This is no upsert, because an upsert locks the row and writes WAL even when the quota is spent.
  LOOP
    IF NOT v_has_row THEN
      INSERT INTO latch.quotas AS q (login_key, network, policy, device_id, used, opened_at, spelling, named)
      VALUES (quota_key, v_network, rules.name, device, 1, clock_timestamp(), login, login IS NULL)
      ON CONFLICT DO NOTHING RETURNING q.used, q.opened_at INTO rate.shown_used, rate.shown_window;
      EXIT WHEN FOUND;
    END IF;

    SELECT q.used, q.opened_at INTO rate.shown_used, rate.shown_window FROM latch.quotas q
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, v_network, rules.name, device);
    v_has_row := FOUND;
    IF rate.shown_used >= allowance AND rate.shown_window > v_over THEN
      rate.retry_at := greatest(rate.retry_at, rate.shown_window + rules.rate_window);
      RETURN;
    ELSIF rate.retry_at IS NOT NULL THEN
      RETURN;
    ELSIF v_has_row THEN
      UPDATE latch.quotas q
      SET used      = CASE WHEN q.opened_at > v_over THEN q.used + 1 ELSE 1 END,
          opened_at = CASE WHEN q.opened_at > v_over THEN q.opened_at ELSE clock_timestamp() END,
          spelling  = CASE WHEN q.opened_at <= v_over OR q.spelling = login THEN login END
      WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, v_network, rules.name, device)
        AND (q.used < allowance OR q.opened_at <= v_over)
      RETURNING q.used, q.opened_at INTO rate.shown_used, rate.shown_window;
      EXIT WHEN FOUND;
    END IF;
  END LOOP;

  IF quota_key = '' THEN
    rate.address_window := rate.shown_window;
  ELSE
    rate.pair_window := rate.shown_window;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._spend_quota(latch.policies, integer, text, inet, bigint, text, latch.rate_check) IS
  'Private. Takes one unit of a quota, or sets retry_at and writes nothing if it is spent. If an earlier quota has '
  'refused, this one is only read, for the RateLimit headers. A null allowance or address has no quota. An address''s '
  'own quota has the empty key, and login is null for a quota that is no one login''s.';
REVOKE ALL ON FUNCTION latch._spend_quota(latch.policies, integer, text, inet, bigint, text, latch.rate_check)
  FROM PUBLIC;
