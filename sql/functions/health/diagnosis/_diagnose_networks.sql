CREATE OR REPLACE FUNCTION latch._diagnose_networks(folded text, spelling text, asked inet)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  -- A claim that an address's quota, a ban or a siege refuses leaves no row. So look at where the login came from
  -- before, and under which policies. If an address is asked about, look only there.
  RETURN QUERY
  WITH used AS (
    SELECT t.policy, t.client_ip, bool_or(t.cleared_at IS NOT NULL) AS signed_in, max(t.at) AS at
    FROM latch._latest_attempts(folded) t WHERE asked IS NULL GROUP BY 1, 2
    UNION ALL
    SELECT p.name, asked, NULL, now() FROM latch.policies p WHERE asked IS NOT NULL
  ), rules AS (
    SELECT p.name, p AS settings,
           p.enforced AND p.name <> 'mail'
             AND (p.name = 'login' OR p.name IN (SELECT u.policy FROM used u)) AS refuses
    FROM latch.policies p
  ), networks AS (
    SELECT n.network, bool_or(n.signed_in) AS signed_in, max(n.at) AS at
    FROM (SELECT latch._network_of(u.client_ip), u.signed_in, u.at FROM used u
          UNION ALL
          (SELECT q.network, false, q.opened_at FROM latch.quotas q
           WHERE q.login_key = folded AND q.device_id = 0 AND asked IS NULL LIMIT 1000)) n (network, signed_in, at)
    GROUP BY 1
  ), limited AS (
    SELECT r.name AS policy, r.refuses, n.network, n.signed_in, q.until, q.whole_address,
           row_number() OVER (PARTITION BY r.name ORDER BY n.signed_in DESC, n.at DESC) AS place
    FROM networks n, rules r, LATERAL (
      SELECT max(s.limited_until) AS until, bool_or(s.whole_address) AS whole_address FROM latch._spent_quotas s
      WHERE s.login_key IN ('', folded) AND (s.network, s.policy, s.device_id) = (n.network, r.name, 0)) q
    WHERE q.until IS NOT NULL
  ), besieged AS (
    SELECT r.name AS policy, r.refuses, n.network, n.signed_in, until,
           row_number() OVER (PARTITION BY r.name ORDER BY n.signed_in DESC, n.at DESC) AS place
    FROM networks n, rules r, latch._had_enough_until(r.settings, NULL, NULL, n.network) until
    WHERE (r.settings).site_limit IS NOT NULL AND until IS NOT NULL
      AND NOT n.network <<= ANY ((r.settings).exempt_networks)
  ), banned AS (
    SELECT b.network, b.until, bool_or(u.signed_in) AS signed_in, bool_or(r.refuses) AS refuses
    FROM used u JOIN rules r ON r.name = u.policy JOIN latch.banned_networks b ON b.network >>= u.client_ip
    WHERE latch._is_banned(u.client_ip)
    GROUP BY 1, 2 ORDER BY 3 DESC, max(u.at) DESC LIMIT 5
  )
  -- An attack brings many addresses. Name five at most, beginning with those that the owner has signed in from.
  SELECT l.refuses, l.policy COLLATE "default", 'address_limited',
         format('%s has tried %s too often, and is refused until %s. Known devices pass.',
                latch._place_in_words(abbrev(l.network::inet), l.signed_in),
                CASE WHEN l.whole_address THEN 'to sign in' ELSE 'this login' END, latch._in_utc(l.until)),
         'If that is where they are, wait, or lift its limits.', 'unlock_address', host(l.network), NULL::timestamptz
  FROM limited l WHERE l.place <= 5
  UNION ALL
  SELECT b.refuses, '', 'banned',
         format('%s is banned%s. Known devices pass.', latch._place_in_words(b.network::text, b.signed_in),
                ' until ' || latch._in_utc(b.until)),
         'If that is where they are, have them use another network, or lift the ban.',
         'unban_network', b.network::text, NULL
  FROM banned b
  UNION ALL
  (SELECT false, '', 'allowed',
          format('%s is allowed, so the ban there does not apply. Other limits do.',
                 latch._place_in_words(a.network::text, bool_or(u.signed_in))), '', '', '', NULL
   FROM used u JOIN latch.allowed_networks a ON a.network >>= u.client_ip
   WHERE EXISTS (SELECT FROM latch.banned_networks b WHERE b.network >>= u.client_ip)
   GROUP BY a.network ORDER BY max(u.at) DESC LIMIT 5)
  UNION ALL
  SELECT b.refuses, b.policy, 'address_besieged',
         format('%s has used its part of the site quota, and is refused until %s. Known devices pass.',
                latch._place_in_words(abbrev(b.network::inet), b.signed_in), latch._in_utc(b.until)),
         'If that is where they are, have them ask for a code, or lift its limits.',
         'unlock_address', host(b.network), NULL
  FROM besieged b WHERE b.place <= 5
  UNION ALL
  SELECT r.refuses, r.name, 'login_besieged',
         'New browsers have failed at this login 10 times in a row, so they are refused. Known devices pass.',
         'Have them ask for a code, or unlock the login. Look for a client that keeps trying an old password.',
         'unlock_person', '', NULL
  FROM rules r
  WHERE (r.settings).site_limit IS NOT NULL AND latch._had_enough_until(r.settings, folded, spelling, NULL) IS NOT NULL
  UNION ALL
  SELECT r.refuses, r.name, 'besieged',
         format('New browsers are refused until %s, because of a siege. Known devices pass.',
                latch._in_utc(q.besieged_until)),
         'Have them use a browser that has signed in before, a mailed code or your app''s own check.', '', '', NULL
  FROM rules r JOIN latch.site_quotas q ON q.policy = r.name WHERE q.besieged_until IS NOT NULL;
END
$$;

COMMENT ON FUNCTION latch._diagnose_networks(text, text, inet) IS
  'Private. The spent quotas and the bans of the addresses that a login has used, and the sieges: of the site, of '
  'those addresses and of the login. With asked, that address stands in for the ones it has used.';
REVOKE ALL ON FUNCTION latch._diagnose_networks(text, text, inet) FROM PUBLIC;
