CREATE OR REPLACE FUNCTION latch.begin_siege(duration interval, policy text DEFAULT 'login')
RETURNS timestamptz
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_rules latch.policies := latch._policy_locked(policy);
  v_ends_at timestamptz := latch._end_of(duration);
  v_id bigint;
BEGIN
  UPDATE latch.siege_log s SET ends_at = v_ends_at
  WHERE s.policy = v_rules.name AND s.refills_at IS NULL AND s.ends_at > clock_timestamp();
  IF NOT FOUND THEN
    INSERT INTO latch.siege_log (policy, started_at, ends_at) VALUES (v_rules.name, clock_timestamp(), v_ends_at)
    RETURNING id INTO v_id;
    INSERT INTO latch.siege_counters (siege_id, counter_no) SELECT v_id, generate_series(0, 31);
  END IF;

  INSERT INTO latch.admin_actions (action, policy, detail)
  VALUES ('begin_siege', v_rules.name, jsonb_build_object('duration', duration));
  RETURN v_ends_at;
END
$$;

COMMENT ON FUNCTION latch.begin_siege(interval, text) IS
  'Refuses strangers for this long from now, whatever site_limit is, and returns when that ends. A second call moves '
  'the end. Known devices, passes and exempt networks still get through. The call is in admin_log.';
REVOKE ALL ON FUNCTION latch.begin_siege(interval, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.begin_siege(interval, text) TO latch_admin;
