CREATE OR REPLACE FUNCTION latch._refund_quotas(
  policy_name text, quota_key text, host inet, device bigint, address_window timestamptz, pair_window timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_network cidr := CASE WHEN device = 0 THEN latch._network_of(host) ELSE '::/0' END;
BEGIN
  UPDATE latch.quotas q SET used = q.used - 1
  WHERE (q.login_key, q.network, q.policy, q.device_id) = ('', v_network, policy_name, 0)
    AND q.opened_at = address_window;
  UPDATE latch.quotas q SET used = q.used - 1
  WHERE (q.login_key, q.network, q.policy, q.device_id) = (quota_key, v_network, policy_name, device)
    AND q.opened_at = pair_window;
END
$$;

COMMENT ON FUNCTION latch._refund_quotas(text, text, inet, bigint, timestamptz, timestamptz) IS
  'Private. Gives one unit back to each of an attempt''s two quotas, in the windows that it was charged to.';
REVOKE ALL ON FUNCTION latch._refund_quotas(text, text, inet, bigint, timestamptz, timestamptz) FROM PUBLIC;
