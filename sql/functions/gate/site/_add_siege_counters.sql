CREATE OR REPLACE FUNCTION latch._add_siege_counters(siege bigint)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  INSERT INTO latch.siege_counters (siege_id, counter_no) SELECT siege, generate_series(0, 31);
END
$$;

COMMENT ON FUNCTION latch._add_siege_counters(bigint) IS
  'Private. Gives a siege the 32 rows that its refusals are counted in.';
REVOKE ALL ON FUNCTION latch._add_siege_counters(bigint) FROM PUBLIC;
