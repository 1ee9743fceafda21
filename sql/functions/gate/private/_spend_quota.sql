CREATE OR REPLACE FUNCTION latch._spend_quota(
  policy_name text, rate_window interval, allowance integer,
  quota_key text, quota_network cidr, device bigint, login text, is_named boolean DEFAULT false,
  OUT spent boolean, OUT used integer, OUT opened_at timestamptz)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
  -- An attack mostly brings new logins, so a login's quota skips the first read.
  v_row_may_exist boolean := login IS NULL;
BEGIN
  -- This is no upsert, because an upsert locks the row and writes WAL even when the quota is spent.
  -- The loop goes round only if another claim made the row, or took its last unit, between two statements.
  LOOP
    IF v_row_may_exist THEN
      SELECT q.used, q.opened_at INTO used, opened_at FROM latch.quotas q
      WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, quota_network, policy_name, device);
    END IF;

    IF used IS NULL THEN
      INSERT INTO latch.quotas (login_key, network, policy, device_id, used, opened_at, spelling, named)
      VALUES (quota_key, quota_network, policy_name, device, 1, v_now, login, is_named) ON CONFLICT DO NOTHING;
      spent := FOUND;
      used := 1;
      opened_at := v_now;
    ELSIF used < allowance OR opened_at <= v_now - rate_window THEN
      UPDATE latch.quotas q
      SET used      = CASE WHEN q.opened_at > v_now - rate_window THEN q.used + 1 ELSE 1 END,
          opened_at = CASE WHEN q.opened_at > v_now - rate_window THEN q.opened_at ELSE v_now END,
          spelling  = CASE WHEN q.opened_at <= v_now - rate_window OR q.spelling = login THEN login END,
          named     = is_named
      WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, quota_network, policy_name, device)
        AND (q.used < allowance OR q.opened_at <= v_now - rate_window)
      RETURNING true, q.used, q.opened_at INTO spent, used, opened_at;
    ELSE
      spent := false;
      RETURN;
    END IF;
    EXIT WHEN spent;
    v_row_may_exist := true;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._spend_quota(text, interval, integer, text, cidr, bigint, text, boolean) IS
  'Private. Takes one unit of a quota if fewer than the allowance are used, and says how the quota then stands.';
REVOKE ALL ON FUNCTION latch._spend_quota(text, interval, integer, text, cidr, bigint, text, boolean) FROM PUBLIC;
