CREATE OR REPLACE FUNCTION latch._spend_quota(
  rules latch.policies, allowance integer,
  quota_key text, quota_network cidr, device bigint, login text, is_named boolean DEFAULT false,
  OUT spent boolean, OUT used integer, OUT opened_at timestamptz)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
  v_over timestamptz := v_now - rules.rate_window;
BEGIN
  -- This is no upsert, because an upsert locks the row and writes WAL even when the quota is spent.
  -- The loop goes round only if another claim made the row, or gave a unit back, between two of these statements.
  LOOP
    UPDATE latch.quotas q
    SET used      = CASE WHEN q.opened_at > v_over THEN q.used + 1 ELSE 1 END,
        opened_at = CASE WHEN q.opened_at > v_over THEN q.opened_at ELSE v_now END,
        spelling  = CASE WHEN q.opened_at <= v_over OR q.spelling = login THEN login END,
        named     = is_named
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, quota_network, rules.name, device)
      AND (q.used < allowance OR q.opened_at <= v_over)
    RETURNING true, q.used, q.opened_at INTO spent, used, opened_at;
    EXIT WHEN FOUND;

    SELECT false, q.used, q.opened_at INTO spent, used, opened_at FROM latch.quotas q
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, quota_network, rules.name, device)
      AND q.used >= allowance;
    EXIT WHEN FOUND;

    INSERT INTO latch.quotas AS q (login_key, network, policy, device_id, used, opened_at, spelling, named)
    VALUES (quota_key, quota_network, rules.name, device, 1, v_now, login, is_named) ON CONFLICT DO NOTHING
    RETURNING true, q.used, q.opened_at INTO spent, used, opened_at;
    EXIT WHEN FOUND;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._spend_quota(latch.policies, integer, text, cidr, bigint, text, boolean) IS
  'Private. Takes one unit of a quota if fewer than the allowance are used, and says how the quota then stands.';
REVOKE ALL ON FUNCTION latch._spend_quota(latch.policies, integer, text, cidr, bigint, text, boolean) FROM PUBLIC;
