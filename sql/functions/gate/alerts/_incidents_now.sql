CREATE OR REPLACE FUNCTION latch._incidents_now(moment timestamptz)
RETURNS TABLE (policy text, kind text, login text, since timestamptz, failures bigint, logins bigint,
               addresses bigint, by_hand boolean)
LANGUAGE plpgsql STABLE
AS $$
BEGIN
  RETURN QUERY
  WITH named_lately AS (
    SELECT i.policy, count(*) AS logins FROM latch.incidents i
    WHERE i.login IS NOT NULL AND (i.ended_at < moment - interval '1 hour') IS NOT TRUE GROUP BY 1
  ), signs AS (
    SELECT a.policy, CASE a.kind WHEN 'quota_spent' THEN 'siege' ELSE a.kind END AS kind,
           CASE WHEN i.id IS NOT NULL OR coalesce(n.logins, 0) + row_number() OVER worst <= 5 THEN a.login END AS login,
           a.since, a.all_failures AS failures, a.logins, a.addresses, false AS by_hand
    FROM latch.under_attack a
    LEFT JOIN latch.incidents i ON (i.policy, i.login) = (a.policy, a.login) AND i.ended_at IS NULL
    LEFT JOIN named_lately n ON n.policy = a.policy
    WINDOW worst AS (PARTITION BY a.policy, a.kind, i.id IS NULL ORDER BY a.failures DESC, a.login)
    UNION ALL
    -- A short siege may have come and gone since the last look. A site_limit of 0 is a setting, and no news.
    SELECT s.policy, 'siege', NULL, s.started_at, 0, 0, 0, s.by_hand
    FROM latch.sieges s JOIN latch.policies p ON p.name = s.policy
    WHERE s.ends_at > moment - interval '10 minutes' AND (s.by_hand OR p.site_limit > 0)
      AND (s.by_hand AND s.ends_at > moment OR NOT EXISTS (
        SELECT FROM latch.incidents i WHERE (i.policy, i.kind) = (s.policy, 'siege') AND i.seen_at >= s.started_at))
  )
  SELECT s.policy::text COLLATE "default", s.kind, s.login::text COLLATE "default", min(s.since),
         sum(s.failures)::bigint, sum(s.logins), max(s.addresses)::bigint, bool_and(s.by_hand)
  FROM signs s GROUP BY s.policy, s.kind, s.login;
END
$$;

COMMENT ON FUNCTION latch._incidents_now(timestamptz) IS
  'Private. The attacks and sieges to tell someone of. Guessing is told by login for five logins of a policy in an '
  'hour. The rest share one row with no login, so a guesser cannot flood the channel.';
REVOKE ALL ON FUNCTION latch._incidents_now(timestamptz) FROM PUBLIC;
