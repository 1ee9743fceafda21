CREATE OR REPLACE FUNCTION latch._open_siege(policy_name text, window_end timestamptz)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SET lock_timeout = '100ms'
AS $$
DECLARE
  v_id bigint;
BEGIN
  SELECT s.id INTO v_id FROM latch.siege_log s
  WHERE (s.policy, s.refills_at) = (policy_name, window_end) AND s.ends_at = window_end;
  IF FOUND THEN
    RETURN v_id;
  END IF;

  BEGIN
    -- Claims that find the quota spent at the same moment take turns, so that only one records it.
    PERFORM pg_advisory_xact_lock(hashtext('latch siege'), hashtext(policy_name));
    SELECT s.id INTO v_id FROM latch.siege_log s WHERE (s.policy, s.refills_at) = (policy_name, window_end);
    IF FOUND THEN
      -- A success can end a siege by giving a unit back. If the quota is spent again, the same siege goes on.
      UPDATE latch.siege_log s SET ends_at = window_end WHERE s.id = v_id AND s.ends_at <> window_end;
      RETURN v_id;
    END IF;

    INSERT INTO latch.siege_log (policy, started_at, ends_at, refills_at)
    VALUES (policy_name, least(clock_timestamp(), window_end), window_end, window_end) RETURNING id INTO v_id;
    PERFORM latch._add_siege_counters(v_id);
    RETURN v_id;
  EXCEPTION WHEN lock_not_available THEN
    -- Another claim is recording it, and its transaction is still open. Go on without a record, and do not wait.
    RETURN NULL;
  END;
END
$$;

COMMENT ON FUNCTION latch._open_siege(text, timestamptz) IS
  'Private. The id of the siege of the window that ends at this time, which it records if that is not yet done. The '
  'record decides nothing: the shares do. If the claim that took the last unit is left in an open transaction, each '
  'refusal waits a tenth of a second here, gets null and is not counted.';
REVOKE ALL ON FUNCTION latch._open_siege(text, timestamptz) FROM PUBLIC;
