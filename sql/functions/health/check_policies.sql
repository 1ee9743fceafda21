CREATE OR REPLACE FUNCTION latch.check_policies()
RETURNS SETOF latch.finding_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_far CONSTANT integer := 10; -- A limit is reported once it is this many times looser than shipped.
BEGIN
  RETURN QUERY
  WITH shipped AS (SELECT * FROM latch._shipped_policies())
  SELECT format('policy %L %s', p.name, fault.problem),
         format('UPDATE latch.policies SET %s WHERE name = %L;', fault.settings, p.name)
  FROM latch.policies p
  JOIN shipped s ON s.name = coalesce((SELECT own.name FROM shipped own WHERE own.name = p.name), 'login'),
  LATERAL (SELECT round(latch._per_hour(count(*), sum(pause))) AS hourly FROM unnest(s.delays) pause) usual,
  LATERAL (
    SELECT sum(d.pause) > '0' AS pauses,
           CASE WHEN p.restarts THEN latch._per_hour(count(*), sum(d.pause))
                ELSE latch._per_hour(1, p.delays[cardinality(p.delays)]) END AS sitting_out_pauses,
           latch._per_hour(min(d.step) FILTER (WHERE d.pause > '0') - 1, p.forget_after) AS stopping_short_of_a_pause,
           -- A block that comes this early is stricter than any pause.
           coalesce(p.max_failures <= usual.hourly, false) AS blocks_early
    FROM unnest(p.delays) WITH ORDINALITY d (pause, step)) guesses,
  LATERAL (VALUES
    (NOT p.enforced, 'is a dry run: it refuses nothing', 'enforced = true'),
    (p.allow_open_transaction,
     'allows an open transaction, whose rollback erases failures', 'allow_open_transaction = false'),
    (NOT guesses.blocks_early AND NOT guesses.pauses, 'never pauses', format('delays = %L, restarts = true', s.delays)),
    (NOT guesses.blocks_early AND guesses.pauses AND guesses.sitting_out_pauses > v_far * usual.hourly,
     format('pauses so little that it allows over %s attempts an hour', v_far * usual.hourly),
     format('delays = %L, restarts = true', s.delays)),
    (NOT guesses.blocks_early AND guesses.stopping_short_of_a_pause > v_far * usual.hourly,
     format('forgets so soon that it allows over %s attempts an hour', v_far * usual.hourly), 'forget_after = DEFAULT'),
    (s.max_failures IS NOT NULL AND coalesce(p.max_failures > v_far * s.max_failures, true),
     'has max_failures off or far looser than shipped', format('max_failures = %s', s.max_failures))
    UNION ALL
    SELECT coalesce(latch._per_hour(l.chosen, p.rate_window) > v_far * latch._per_hour(l.usual, s.rate_window), true),
           format('has %s off or far looser than shipped', l.name),
           format('%s = DEFAULT, rate_window = DEFAULT', l.name)
    FROM (VALUES ('pair_limit', p.pair_limit, s.pair_limit),
                 ('address_limit', p.address_limit, s.address_limit)) l (name, chosen, usual)
    WHERE l.usual IS NOT NULL
    UNION ALL
    SELECT masklen(n) < CASE family(n) WHEN 4 THEN 16 ELSE 32 END,
           format('exempts the very wide network %s', n),
           format('exempt_networks = array_remove(exempt_networks, %L)', n)
    FROM unnest(p.exempt_networks) n
  ) fault (present, problem, settings)
  WHERE fault.present
  UNION ALL
  SELECT format('policy %L is missing, so every claim under it fails', s.name),
         format('INSERT INTO latch.policies (%s) VALUES (%s);', string_agg(setting.key, ', '),
                string_agg(quote_nullable(CASE setting.key WHEN 'delays' THEN s.delays::text ELSE setting.value END),
                           ', '))
  FROM shipped s, json_each_text(to_json(s)) setting
  WHERE NOT EXISTS (SELECT FROM latch.policies p WHERE p.name = s.name)
  GROUP BY s.name
  ORDER BY 1;
END
$$;

COMMENT ON FUNCTION latch.check_policies() IS
  'For latch doctor: policies that are missing, unenforced, or over ten times looser than shipped. A policy of your '
  'own is compared with login.';
REVOKE ALL ON FUNCTION latch.check_policies() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.check_policies() TO latch_monitor, latch_support, latch_admin;
