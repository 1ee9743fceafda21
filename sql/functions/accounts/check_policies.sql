CREATE OR REPLACE FUNCTION latch.check_policies()
RETURNS SETOF latch.finding_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_far CONSTANT integer := 10; -- Times the shipped rate.
  v_factor_columns CONSTANT text := ', reveals_wait, max_devices, pair_limit, address_limit, max_failures, message';
BEGIN
  RETURN QUERY
  WITH shipped (name, delays, hourly, by_address, more_columns, more_values) AS (VALUES
    ('login',    '{0,0,0,0,15 min}', 20, true,  '', ''),
    ('mail',     '{0,0,1 hour}',     3,  true,  ', max_devices, guessing_failures, stuffing_logins, stuffing_share, message',
     ', 0, NULL, NULL, NULL, ''If mail can be sent to that address, it is on its way.'''),
    ('pin',      '{0,0,15 min}',     12, false, v_factor_columns,
     ', true, 0, NULL, NULL, NULL, ''Invalid PIN. After {attempts}, the PIN is paused for {pause}.'''),
    ('recovery', '{0,0,0,0,15 min}', 20, false, v_factor_columns,
     ', true, 0, NULL, NULL, NULL, ''Invalid code. After {attempts}, recovery codes are paused for {pause}.'''),
    ('totp',     '{0,0,0,0,15 min}', 20, false, v_factor_columns,
     ', true, 0, NULL, NULL, 100, ''Invalid code. After {attempts}, codes are paused for {pause}.''')
  )
  SELECT format('policy %L %s', p.name, fault.problem), format('UPDATE latch.policies SET %s WHERE name = %L;', fault.settings, p.name)
  FROM latch.policies p
  JOIN shipped s ON s.name = coalesce((SELECT own.name FROM shipped own WHERE own.name = p.name), 'login'),
  LATERAL (
    SELECT extract(epoch FROM sum(d.pause)) / 3600 AS all_pauses,
           extract(epoch FROM p.delays[cardinality(p.delays)]) / 3600 AS last_pause,
           min(d.step) FILTER (WHERE d.pause > '0') - 1 AS free_attempts,
           extract(epoch FROM p.forget_after) / 3600 AS memory,
           extract(epoch FROM p.rate_window) / 3600 AS rate_window,
           -- A block that comes this early is stricter than any pause.
           coalesce(p.max_failures <= s.hourly, false) AS blocks_early
    FROM unnest(p.delays) WITH ORDINALITY d (pause, step)) hours,
  LATERAL (VALUES
    (NOT p.enforced, 'is a dry run: it refuses nothing', 'enforced = true'),
    (p.allow_open_transaction, 'allows an open transaction, whose rollback erases failures', 'allow_open_transaction = false'),
    (NOT hours.blocks_early AND hours.all_pauses = 0, 'never pauses', format('delays = %L, restarts = true', s.delays)),
    (NOT hours.blocks_early AND hours.all_pauses > 0 AND CASE
       WHEN p.restarts THEN cardinality(p.delays) > v_far * s.hourly * hours.all_pauses
       ELSE 1 > v_far * s.hourly * hours.last_pause END,
     format('pauses so little that it allows over %s attempts an hour', v_far * s.hourly), format('delays = %L, restarts = true', s.delays)),
    (NOT hours.blocks_early AND hours.free_attempts > v_far * s.hourly * hours.memory,
     format('forgets so soon that it allows over %s attempts an hour', v_far * s.hourly), 'forget_after = DEFAULT'),
    (p.name = 'totp' AND coalesce(p.max_failures > v_far * 100, true), 'has max_failures off or far looser than shipped', 'max_failures = 100'),
    (s.by_address AND coalesce(p.pair_limit > v_far * 40 * hours.rate_window, true),
     'has pair_limit off or far looser than shipped', 'pair_limit = DEFAULT, rate_window = DEFAULT'),
    (s.by_address AND coalesce(p.address_limit > v_far * 400 * hours.rate_window, true),
     'has address_limit off or far looser than shipped', 'address_limit = DEFAULT, rate_window = DEFAULT')
    UNION ALL
    SELECT masklen(n) < CASE family(n) WHEN 4 THEN 16 ELSE 32 END,
           format('exempts the very wide network %s', n), format('exempt_networks = array_remove(exempt_networks, %L)', n)
    FROM unnest(p.exempt_networks) n
  ) fault (present, problem, settings)
  WHERE fault.present
  UNION ALL
  SELECT format('policy %L is missing, so every claim under it fails', s.name),
         format('INSERT INTO latch.policies (name, delays%s) VALUES (%L, %L%s);', s.more_columns, s.name, s.delays, s.more_values)
  FROM shipped s WHERE NOT EXISTS (SELECT FROM latch.policies p WHERE p.name = s.name)
  ORDER BY 1;
END
$$;

COMMENT ON FUNCTION latch.check_policies() IS
  'For latch doctor: policies that are missing, unenforced, or over ten times looser than shipped. A policy of your own is compared with login.';
REVOKE ALL ON FUNCTION latch.check_policies() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.check_policies() TO latch_monitor, latch_support, latch_admin;
