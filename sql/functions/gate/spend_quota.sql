CREATE OR REPLACE FUNCTION latch.spend_quota(
  rules latch.policies, allowance integer, quota_key text, quota_network cidr, device bigint, login text,
  OUT spent boolean, OUT used integer, OUT opened_at timestamptz)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_now timestamptz := clock_timestamp();
  v_over timestamptz := v_now - rules.rate_window;
BEGIN
  LOOP
    -- Read first: even an upsert that changes nothing locks the row and writes WAL.
    SELECT q.used, q.opened_at INTO used, opened_at FROM latch.quotas q
    WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key COLLATE "C", quota_network, rules.name, device)
      AND q.opened_at > v_over;
    spent := coalesce(used, 0) < allowance;
    EXIT WHEN NOT spent;

    INSERT INTO latch.quotas AS q (login_key, network, policy, device_id, used, opened_at, spelling)
    VALUES (quota_key, quota_network, rules.name, device, 1, v_now, login)
    ON CONFLICT ON CONSTRAINT quotas_pkey DO UPDATE
    SET used      = CASE WHEN q.opened_at > v_over THEN q.used + 1 ELSE 1 END,
        opened_at = CASE WHEN q.opened_at > v_over THEN q.opened_at ELSE v_now END,
        spelling  = CASE WHEN q.opened_at <= v_over OR q.spelling = excluded.spelling THEN excluded.spelling END
    WHERE q.used < allowance OR q.opened_at <= v_over
    RETURNING q.used, q.opened_at INTO used, opened_at;
    -- Otherwise another claim took the last unit. We hold the row now, so the next read is final.
    EXIT WHEN FOUND;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch.spend_quota(latch.policies, integer, text, cidr, bigint, text) IS
  'Private. Takes one unit of a rate quota if fewer than the allowance are used, and says how the quota then stands.';
REVOKE ALL ON FUNCTION latch.spend_quota(latch.policies, integer, text, cidr, bigint, text) FROM PUBLIC;
