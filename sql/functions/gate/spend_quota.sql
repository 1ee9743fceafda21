CREATE OR REPLACE FUNCTION latch.spend_quota(
  policy_name text, rate_window interval, allowance integer, quota_key text, quota_network cidr, device bigint, login text,
  OUT spent boolean, OUT used integer, OUT opened_at timestamptz)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
  v_over timestamptz := v_now - rate_window;
BEGIN
  -- Not an upsert: even one that changes nothing locks the row and writes WAL.
  -- The loop goes round only if another claim made the row, or gave a unit back, between two of these statements.
  LOOP
    UPDATE latch.quotas q
    SET used      = CASE WHEN q.opened_at > v_over THEN q.used + 1 ELSE 1 END,
        opened_at = CASE WHEN q.opened_at > v_over THEN q.opened_at ELSE v_now END,
        spelling  = CASE WHEN q.opened_at <= v_over OR q.spelling = login THEN login END
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, quota_network, policy_name, device)
      AND (q.used < allowance OR q.opened_at <= v_over)
    RETURNING true, q.used, q.opened_at INTO spent, used, opened_at;
    EXIT WHEN FOUND;

    SELECT false, q.used, q.opened_at INTO spent, used, opened_at FROM latch.quotas q
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, quota_network, policy_name, device)
      AND q.used >= allowance;
    EXIT WHEN FOUND;

    INSERT INTO latch.quotas AS q (login_key, network, policy, device_id, used, opened_at, spelling)
    VALUES (quota_key, quota_network, policy_name, device, 1, v_now, login) ON CONFLICT DO NOTHING
    RETURNING true, q.used, q.opened_at INTO spent, used, opened_at;
    EXIT WHEN FOUND;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch.spend_quota(text, interval, integer, text, cidr, bigint, text) IS
  'Private. Takes one unit of a rate quota if fewer than the allowance are used, and says how the quota then stands.';
REVOKE ALL ON FUNCTION latch.spend_quota(text, interval, integer, text, cidr, bigint, text) FROM PUBLIC;
