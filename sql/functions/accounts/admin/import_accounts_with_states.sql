CREATE OR REPLACE FUNCTION latch.import_accounts_with_states(
  emails text[], password_hashes text[], hash_kinds text[], disabled boolean[], must_reset boolean[],
  dry_run boolean, last_batch boolean)
RETURNS TABLE (folded_email text, is_new boolean)
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
-- The table may grow a thousandfold between the first batch and the last.
SET plan_cache_mode = force_custom_plan
SET jit = off
AS $$
DECLARE
  v_keys text[];
  v_twins text[];
  v_new integer[];
BEGIN
  IF (cardinality(emails) = cardinality(password_hashes) AND cardinality(emails) = cardinality(hash_kinds)) IS NOT TRUE
     OR dry_run IS NULL OR last_batch IS NULL THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'an argument is null, or the arrays differ in length',
      HINT = 'Pass a hash and a kind for each email: both empty for an account without a password.';
  END IF;

  -- A state that is missing must not pass for "active".
  IF (cardinality(emails) = ALL (ARRAY[cardinality(disabled), cardinality(must_reset)])
      AND num_nulls(VARIADIC disabled) + num_nulls(VARIADIC must_reset) = 0) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'a state is null or missing', HINT = 'Pass true or false for each email, in disabled and must_reset.';
  END IF;

  v_keys := ARRAY(
    SELECT CASE WHEN latch._is_email(e.email) THEN latch._login_key(e.email) END
    FROM unnest(emails) WITH ORDINALITY e (email, place) ORDER BY e.place);
  v_twins := ARRAY(SELECT latch._twin_key(k.key) FROM unnest(v_keys) WITH ORDINALITY k (key, place) ORDER BY k.place);
  -- Take turns with _create_account: the unique constraint cannot see that the two forms of a domain are one.
  IF NOT dry_run AND num_nonnulls(VARIADIC v_twins) > 0 THEN
    PERFORM pg_advisory_xact_lock(hashtext('latch twin keys'));
  END IF;

  -- DO NOTHING locks no account that is already there, so its owner signs in meanwhile.
  WITH firsts AS (
    SELECT DISTINCT ON (least(r.key COLLATE "C", r.twin)) r.key COLLATE "C" AS key, r.email, r.hash, r.kind, r.place,
           r.is_disabled, r.is_void
    FROM unnest(v_keys, v_twins, emails, password_hashes, hash_kinds, disabled, must_reset)
         WITH ORDINALITY r (key, twin, email, hash, kind, is_disabled, is_void, place)
    WHERE r.key IS NOT NULL
      AND (r.twin IS NULL OR (SELECT a.id FROM latch.accounts a WHERE a.email_key = r.twin) IS NULL)
      AND (SELECT true FROM latch.take_backs t
           WHERE t.email_key IN (r.key, r.twin) AND t.expires_at > now() LIMIT 1) IS NULL
      -- Whoever left this email has an account already, and the file's password must not open a second one.
      AND (SELECT true FROM latch.former_emails f WHERE f.email_key IN (r.key, r.twin) LIMIT 1) IS NULL
    ORDER BY least(r.key COLLATE "C", r.twin), r.place
  ), made AS (
    INSERT INTO latch.accounts (email, email_key, password_hash, hash_kind, disabled_at, password_changed_at)
    SELECT f.email, f.key, CASE WHEN NOT f.is_void THEN nullif(f.hash, '') END,
           CASE WHEN NOT f.is_void THEN nullif(f.kind, '') END,
           CASE WHEN f.is_disabled THEN now() END, CASE WHEN f.is_void THEN now() END
    FROM firsts f WHERE NOT dry_run
    ON CONFLICT ON CONSTRAINT one_account_an_email DO NOTHING
    RETURNING email_key
  )
  SELECT coalesce(array_agg(f.place::integer), '{}') INTO v_new FROM firsts f
  WHERE CASE WHEN dry_run THEN (SELECT a.id FROM latch.accounts a WHERE a.email_key = f.key) IS NULL
             ELSE f.key IN (SELECT m.email_key FROM made m) END;

  IF NOT dry_run AND cardinality(v_new) > 0 THEN
    PERFORM latch._log_running_total('import_accounts', 'accounts', cardinality(v_new));
  END IF;

  -- Drop failures counted before the accounts existed, so that none starts out locked. Do it last, because claims
  -- wait on these rows until the commit.
  IF last_batch AND NOT dry_run THEN
    PERFORM latch._drop_unheld_counts('login', ARRAY(
      SELECT a.email_key FROM latch.accounts a
      WHERE a.created_at = now() AND a.email_key IN (SELECT c COLLATE "C" FROM latch._counted_logins('login') c)));
  END IF;

  RETURN QUERY
    SELECT least(k.key COLLATE "C", k.twin), k.place::integer IN (SELECT unnest(v_new))
    FROM unnest(v_keys, v_twins) WITH ORDINALITY k (key, twin, place) ORDER BY k.place;
END
$$;

COMMENT ON FUNCTION latch.import_accounts_with_states(text[], text[], text[], boolean[], boolean[], boolean, boolean) IS
  'Makes an account for each email that has none. Returns a row an email, in order: its folded form (null if it is no '
  'address) and whether it is new. Send all batches in one transaction; the last drops the new accounts'' earlier '
  'failures. An account may start out disabled, or with its password void as after force_reset. No mail is queued, '
  'and an account that exists keeps its state. An email that an account left in the last 30 days is not new. '
  'Error 22023 if a state is null or missing.';
REVOKE ALL ON FUNCTION latch.import_accounts_with_states(text[], text[], text[], boolean[], boolean[], boolean, boolean)
  FROM PUBLIC;
GRANT EXECUTE ON FUNCTION
  latch.import_accounts_with_states(text[], text[], text[], boolean[], boolean[], boolean, boolean) TO latch_admin;
