CREATE OR REPLACE FUNCTION latch._record_guessing(rules latch.policies, moment timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_since timestamptz := moment - rules.alert_window;
BEGIN
  IF rules.guessing_failures IS NULL THEN
    RETURN;
  END IF;

  WITH failing AS (
    SELECT t.login_key, CASE WHEN starts_with(t.login_key, 'SHA256:') THEN min(t.login) ELSE t.login_key END AS login,
           min(t.at) AS first_at, max(t.at) AS last_at, count(*) AS failures
    FROM latch.attempt_log t
    WHERE t.at > v_since AND t.at <= moment AND t.policy = rules.name AND t.cleared_at IS NULL AND t.login_key <> ''
    GROUP BY t.login_key
    HAVING count(*) >= rules.guessing_failures OR t.login_key IN (
      SELECT a.login_key FROM latch.attack_log a
      WHERE a.policy = rules.name AND a.login_key IS NOT NULL AND a.last_at > v_since)
  ), judged AS MATERIALIZED (
    SELECT f.*, CASE WHEN EXISTS (
      SELECT FROM latch._stale_failures s WHERE (s.login_key, s.policy, s.at) = (f.login_key, rules.name, f.last_at)
      OFFSET 0) THEN 'stale_client' ELSE 'guessing' END AS kind
    FROM failing f
  ), matched AS MATERIALIZED (
    SELECT j.*, (SELECT a.id FROM latch.attack_log a
                 WHERE a.login_key = j.login_key AND a.last_at > v_since
                   -- An index by policy looks as good while the table is empty, but would be read whole for each login.
                   AND (a.policy = rules.name AND a.kind = j.kind) IS TRUE
                 ORDER BY a.last_at DESC LIMIT 1) AS episode
    FROM judged j
  ), extended AS (
    UPDATE latch.attack_log a SET last_at = m.last_at, failures = a.failures + (
      SELECT count(*) FROM latch.attempt_log t
      WHERE t.login_key = m.login_key AND t.at > a.last_at AND t.at <= m.last_at
        AND t.policy = rules.name AND t.cleared_at IS NULL)
    FROM matched m WHERE a.id = m.episode AND a.last_at < m.last_at
  )
  INSERT INTO latch.attack_log (policy, kind, login_key, login, first_at, last_at, failures)
  SELECT rules.name, b.kind, b.login_key, b.login, b.first_at, b.last_at, b.failures FROM matched b
  WHERE b.episode IS NULL AND b.failures >= rules.guessing_failures
    -- Hold one of its attempts, so that an erasure of the login either came first or waits and sees the episode.
    -- Prefer one that is not open, which no sign-in will want.
    AND EXISTS (
      SELECT FROM latch.attempt_log t
      WHERE t.login_key = b.login_key AND t.at BETWEEN b.first_at AND b.last_at AND t.policy = rules.name
        AND t.cleared_at IS NULL
      ORDER BY latch._is_open(t), t.at LIMIT 1 FOR KEY SHARE);
END
$$;

COMMENT ON FUNCTION latch._record_guessing(latch.policies, timestamptz) IS
  'Private. Begins an episode, of guessing or of a stale client, for each login that met guessing_failures in the '
  'alert window before a moment, and adds new failures to those under way.';
REVOKE ALL ON FUNCTION latch._record_guessing(latch.policies, timestamptz) FROM PUBLIC;
