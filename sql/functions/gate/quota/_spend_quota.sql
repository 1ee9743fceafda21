CREATE OR REPLACE FUNCTION latch._spend_quota(
  rules latch.policies, allowance integer, quota_key text, host inet, device bigint, login text,
  only_read boolean DEFAULT false,
  OUT used integer, OUT opened_at timestamptz, OUT charged_window timestamptz, OUT retry_at timestamptz)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  -- A known device has one quota wherever it is.
  v_network cidr := CASE WHEN device = 0 THEN latch._network_of(host) ELSE '::/0' END;
  v_now timestamptz := clock_timestamp();
  v_over timestamptz := v_now - rules.rate_window;
BEGIN
  -- The loop goes round only if another claim makes the row, or takes its last unit, after the read.
  WHILE charged_window IS NULL LOOP
    SELECT q.used, q.opened_at INTO used, opened_at FROM latch.quotas q
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, v_network, rules.name, device);
    IF used >= allowance AND opened_at > v_over THEN
      retry_at := opened_at + rules.rate_window;
      RETURN;
    ELSIF only_read THEN
      RETURN;
    ELSIF NOT FOUND THEN
      INSERT INTO latch.quotas AS q (login_key, network, policy, device_id, used, opened_at, spelling, named)
      VALUES (quota_key, v_network, rules.name, device, 1, v_now, login, login IS NULL) ON CONFLICT DO NOTHING
      RETURNING q.used, q.opened_at, q.opened_at INTO used, opened_at, charged_window;
    ELSE
      UPDATE latch.quotas q
      SET used      = CASE WHEN q.opened_at > v_over THEN q.used + 1 ELSE 1 END,
          opened_at = CASE WHEN q.opened_at > v_over THEN q.opened_at ELSE v_now END,
          spelling  = CASE WHEN q.opened_at <= v_over OR q.spelling = login THEN login END
      WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, v_network, rules.name, device)
        AND (q.used < allowance OR q.opened_at <= v_over)
      RETURNING q.used, q.opened_at, q.opened_at INTO used, opened_at, charged_window;
    END IF;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._spend_quota(latch.policies, integer, text, inet, bigint, text, boolean) IS
  'Private. Takes one unit of a quota if fewer than the allowance are used, and says how the quota then stands. If it '
  'is spent, retry_at is set and nothing is written. login is null for a quota that is no one login''s.';
REVOKE ALL ON FUNCTION latch._spend_quota(latch.policies, integer, text, inet, bigint, text, boolean) FROM PUBLIC;
