CREATE OR REPLACE FUNCTION latch._drop_quotas(policy_name text, quota_key text, only_spelling text)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  DELETE FROM latch.quotas WHERE (login_key, network, policy, device_id) IN (
    SELECT q.login_key, q.network, q.policy, q.device_id FROM latch.quotas q
    WHERE q.login_key = quota_key AND q.policy = policy_name AND (only_spelling IS NULL OR q.spelling = only_spelling)
    ORDER BY q.network, q.device_id FOR UPDATE);
  RETURN FOUND;
END
$$;

COMMENT ON FUNCTION latch._drop_quotas(text, text, text) IS
  'Private. Removes a login''s rate quotas: all, or those that one spelling alone has spent.';
REVOKE ALL ON FUNCTION latch._drop_quotas(text, text, text) FROM PUBLIC;
