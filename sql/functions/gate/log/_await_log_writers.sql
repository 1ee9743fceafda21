CREATE OR REPLACE FUNCTION latch._await_log_writers()
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_deadline CONSTANT timestamptz := clock_timestamp() + interval '2 seconds';
  v_writers text[];
  v_process integer;
BEGIN
  -- A writer locks the table before it reads the clock, and until it ends. Asking for a lock that conflicts would hold
  -- up every claim, so watch pg_locks. A transaction that has been prepared has no process, and a new name.
  LOOP
    SELECT array_agg(l.virtualtransaction), min(l.pid) INTO v_writers, v_process FROM pg_locks l
    WHERE l.relation = 'latch.attempt_log'::regclass AND l.mode = 'RowExclusiveLock'
      AND l.database = (SELECT d.oid FROM pg_database d WHERE d.datname = current_database())
      AND l.pid IS DISTINCT FROM pg_backend_pid()
      AND (v_writers IS NULL OR l.virtualtransaction = ANY (v_writers) OR l.pid IS NULL);
    EXIT WHEN v_writers IS NULL;
    IF clock_timestamp() > v_deadline THEN
      RAISE lock_not_available USING
        MESSAGE = coalesce('the open transaction of process ' || v_process, 'a prepared transaction')
          || ' may still commit an attempt',
        HINT = 'Call again once it has ended.';
    END IF;
    PERFORM pg_sleep(0.02);
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._await_log_writers() IS
  'Private. Waits until each transaction that is writing to the attempt log now has ended, and not for later ones. '
  'Error 55P03 after 2 seconds.';
REVOKE ALL ON FUNCTION latch._await_log_writers() FROM PUBLIC;
