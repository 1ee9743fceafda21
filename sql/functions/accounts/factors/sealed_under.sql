CREATE OR REPLACE FUNCTION latch.sealed_under(key_ids bytea[])
RETURNS SETOF latch.sealed_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  RETURN QUERY
  SELECT f.account_id, f.kind, f.sealed FROM latch.factors f WHERE substr(f.sealed, 1, 8) = ANY (key_ids)
  UNION ALL
  -- Enrolments need the new key too, because confirming one copies its encrypted secret unchanged.
  SELECT s.account_id, 'totp', e.sealed FROM latch.totp_enrolments e JOIN latch.sessions s ON s.id = e.session_id
  WHERE substr(e.sealed, 1, 8) = ANY (key_ids)
  LIMIT 500;
END
$$;

COMMENT ON FUNCTION latch.sealed_under(bytea[]) IS
  'Up to 500 factors and TOTP enrolments that are encrypted under one of these keys, for the server to encrypt afresh '
  'after its secret is rotated.';
REVOKE ALL ON FUNCTION latch.sealed_under(bytea[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.sealed_under(bytea[]) TO latch_server;
