CREATE OR REPLACE FUNCTION latch._store_bans(networks cidr[], duration interval, why text, may_shorten boolean)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_until timestamptz := CASE WHEN duration IS NOT NULL THEN latch._end_of(duration) END;
  v_networks cidr[] := ARRAY(SELECT DISTINCT latch._plain_network(n) FROM unnest(networks) n ORDER BY 1);
  v_too_wide text := (SELECT w.problem FROM latch._too_wide_to_ban(v_networks) w LIMIT 1);
BEGIN
  IF v_too_wide IS NOT NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = v_too_wide, HINT = 'To stop every stranger, call begin_siege.';
  ELSIF length(why) > 1000 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the reason is over 1,000 characters', HINT = 'Shorten it.';
  END IF;

  -- A ban that is renewed keeps its count of refusals. One that had run out starts again.
  DELETE FROM latch.bans b USING unnest(v_networks) n WHERE b.network = n AND b.until <= now();
  INSERT INTO latch.bans AS b (network, banned_at, until, reason, actor)
  SELECT n, now(), v_until, why, session_user FROM unnest(v_networks) n
  ON CONFLICT (network) DO UPDATE
  SET banned_at = excluded.banned_at, until = excluded.until, reason = coalesce(excluded.reason, b.reason),
      actor = excluded.actor
  WHERE may_shorten OR coalesce(excluded.until, 'infinity') > coalesce(b.until, 'infinity');
  RETURN cardinality(v_networks);
END
$$;

COMMENT ON FUNCTION latch._store_bans(cidr[], interval, text, boolean) IS
  'Private. Bans these networks, in place of any earlier bans of the same ones, and returns how many there are. A '
  'ban that lasts at least as long stays as it is, unless may_shorten. It stores none if one is too wide.';
REVOKE ALL ON FUNCTION latch._store_bans(cidr[], interval, text, boolean) FROM PUBLIC;
