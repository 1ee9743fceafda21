CREATE OR REPLACE FUNCTION latch._move_login(policy_name text, old_login text, new_login text)
RETURNS void
LANGUAGE plpgsql VOLATILE
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_old text COLLATE "C" := old_login;
  v_new text COLLATE "C" := new_login;
  v_old_key text COLLATE "C" := latch._login_key(old_login);
  v_new_key text COLLATE "C" := latch._login_key(new_login);
BEGIN
  IF v_new = v_old THEN
    RETURN;
  END IF;

  -- Withdraw open attempts. One on the new login was counted against nobody, and must not be compared now.
  UPDATE latch.attempt_log SET withdrawn = true WHERE id IN (
    SELECT t.id FROM latch.attempt_log t
    WHERE t.login_key IN (v_old_key, v_new_key) AND t.policy = policy_name AND latch._is_open(t)
    ORDER BY t.id FOR UPDATE);

  DELETE FROM latch.waivers w WHERE w.login_key IN (v_old_key, v_new_key) AND w.policy = policy_name;

  -- Rows are taken out and put back, not updated: a claim of the new login may add a row in their way at any time.
  PERFORM latch._drop_quotas(policy_name, v_new_key, NULL) WHERE v_new_key <> v_old_key;
  WITH moved AS (
    DELETE FROM latch.quotas WHERE (login_key, network, policy, device_id) IN (
      SELECT q.login_key, q.network, q.policy, q.device_id FROM latch.quotas q
      WHERE q.login_key = v_old_key AND q.policy = policy_name ORDER BY q.network, q.device_id FOR UPDATE)
    RETURNING *)
  INSERT INTO latch.quotas (login_key, network, policy, device_id, used, opened_at, spelling)
  SELECT v_new_key, m.network, m.policy, m.device_id, m.used, m.opened_at,
         CASE m.spelling WHEN v_old THEN v_new ELSE m.spelling END
  FROM moved m ORDER BY m.network, m.device_id
  ON CONFLICT ON CONSTRAINT quotas_pkey DO UPDATE
  SET (used, opened_at, spelling) = (excluded.used, excluded.opened_at, excluded.spelling);

  -- Each failure keeps its place, under the new spelling, so that the owner's next success still clears it.
  PERFORM latch._drop_budgets(policy_name, v_new_key) WHERE v_new_key <> v_old_key;
  WITH moved AS (
    DELETE FROM latch.budgets WHERE (login_key, policy, device_id) IN (
      SELECT b.login_key, b.policy, b.device_id FROM latch.budgets b
      WHERE b.login_key = v_old_key AND b.policy = policy_name ORDER BY b.device_id FOR UPDATE)
    RETURNING *)
  INSERT INTO latch.budgets (login_key, policy, device_id, failures, streak, last_failure_at, locked_until, spellings)
  SELECT v_new_key, m.policy, m.device_id, m.failures, m.streak, m.last_failure_at, m.locked_until, ARRAY(
    SELECT (CASE s.spelling WHEN v_old THEN v_new ELSE s.spelling END,
            sum(s.failures), sum(s.streak), max(s.last_at))::latch.spelling_failures
    FROM unnest(m.spellings) s
    GROUP BY CASE s.spelling WHEN v_old THEN v_new ELSE s.spelling END ORDER BY max(s.last_at))
  FROM moved m ORDER BY m.device_id
  ON CONFLICT ON CONSTRAINT budgets_pkey DO UPDATE
  SET (failures, streak, last_failure_at, locked_until, spellings) =
      (excluded.failures, excluded.streak, excluded.last_failure_at, excluded.locked_until, excluded.spellings);

  PERFORM latch._lock_devices(policy_name, least(v_old_key, v_new_key));
  PERFORM latch._lock_devices(policy_name, greatest(v_old_key, v_new_key));
  PERFORM FROM latch.devices d WHERE d.login_key IN (v_old_key, v_new_key) AND d.policy = policy_name
  ORDER BY d.id FOR UPDATE;
  PERFORM latch._drop_recognition(policy_name, v_new_key, v_new);
  DELETE FROM latch.codes c WHERE (c.login_key, c.policy, c.login) = (v_old_key, policy_name, v_old);
  UPDATE latch.familiar_addresses f SET login = v_new, login_key = v_new_key
  WHERE (f.login_key, f.policy, f.login) = (v_old_key, policy_name, v_old);
  UPDATE latch.devices d SET login = v_new, login_key = v_new_key
  WHERE (d.login_key, d.policy, d.login) = (v_old_key, policy_name, v_old);

  PERFORM latch._move_admin_records(policy_name, old_login, new_login);
END
$$;

COMMENT ON FUNCTION latch._move_login(text, text, text) IS
  'Private. Gives the failures, quotas, known devices, familiar addresses and exemption of a login to a different one '
  'that nobody had, in place of what strangers'' guesses had left there. Its codes and waiver end.';
REVOKE ALL ON FUNCTION latch._move_login(text, text, text) FROM PUBLIC;
