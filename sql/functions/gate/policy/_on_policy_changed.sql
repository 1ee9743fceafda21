CREATE OR REPLACE FUNCTION latch._on_policy_changed()
RETURNS trigger
LANGUAGE plpgsql
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_before jsonb := to_jsonb(OLD) - 'refusal_text';
  v_after jsonb := to_jsonb(NEW) - 'refusal_text';
BEGIN
  IF v_before IS DISTINCT FROM v_after THEN
    INSERT INTO latch.admin_actions (action, policy, detail)
    SELECT lower(TG_OP) || '_policy', coalesce(NEW.name, OLD.name),
           jsonb_object_agg(setting, jsonb_build_object('from', v_before -> setting, 'to', v_after -> setting))
    FROM jsonb_object_keys(coalesce(v_after, v_before)) setting
    WHERE v_before -> setting IS DISTINCT FROM v_after -> setting;
  END IF;

  IF TG_OP = 'DELETE' THEN
    -- The rows go now, so that a new policy of the same name inherits none. Only this policy's rows are locked, in
    -- the order in which its last callers lock them.
    DELETE FROM latch.attempt_log WHERE id IN (
      SELECT t.id FROM latch.attempt_log t WHERE t.policy = OLD.name ORDER BY t.id FOR UPDATE);
    DELETE FROM latch.waivers w WHERE w.policy = OLD.name;
    DELETE FROM latch.quotas WHERE (login_key, network, policy, device_id) IN (
      SELECT q.login_key, q.network, q.policy, q.device_id FROM latch.quotas q WHERE q.policy = OLD.name
      ORDER BY q.login_key, q.network, q.device_id FOR UPDATE);
    DELETE FROM latch.site_addresses a WHERE a.policy = OLD.name;
    DELETE FROM latch.budgets WHERE (login_key, policy, device_id) IN (
      SELECT b.login_key, b.policy, b.device_id FROM latch.budgets b WHERE b.policy = OLD.name
      ORDER BY b.login_key, b.device_id FOR UPDATE);
    DELETE FROM latch.codes c WHERE c.policy = OLD.name;
    DELETE FROM latch.familiar_addresses f WHERE f.policy = OLD.name;
    DELETE FROM latch.devices WHERE id IN (
      SELECT d.id FROM latch.devices d WHERE d.policy = OLD.name ORDER BY d.id FOR UPDATE);
  ELSIF (NEW.site_limit, NEW.site_window) IS DISTINCT FROM (OLD.site_limit, OLD.site_window) THEN
    PERFORM latch._deal_site_quota(NEW, OLD.site_window);
  END IF;
  RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER on_policy_changed AFTER INSERT OR UPDATE OR DELETE ON latch.policies
FOR EACH ROW EXECUTE FUNCTION latch._on_policy_changed();

COMMENT ON FUNCTION latch._on_policy_changed() IS
  'Private trigger. Records each change of a policy, deals out its site quota, and takes the rows of a deleted one '
  'with it.';
REVOKE ALL ON FUNCTION latch._on_policy_changed() FROM PUBLIC;
