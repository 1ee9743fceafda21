CREATE OR REPLACE FUNCTION latch.withdraw_invitation(email text)
RETURNS text
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(email);
  v_twin text COLLATE "C" := latch._twin_key(v_key);
  v_links uuid[];
BEGIN
  -- Take turns with _spend_link, so that an invitation is either accepted or withdrawn, and never both.
  PERFORM pg_advisory_xact_lock(hashtext('latch links'), hashtext(least(v_key, v_twin)));
  PERFORM pg_advisory_xact_lock(hashtext('latch links'), hashtext(greatest(v_key, v_twin)));
  IF EXISTS (SELECT FROM latch.accounts a WHERE a.email_key IN (v_key, v_twin)) THEN
    RETURN 'has_account';
  END IF;

  -- A link's time starts again when its mail goes out, so one that is yet to be sent has not expired.
  v_links := ARRAY(
    SELECT l.id FROM latch.mail m JOIN latch.links l ON l.id = m.id
    WHERE m.email_key IN (v_key, v_twin) AND l.purpose = 'invite'
      AND (m.state IN ('queued', 'dead') OR l.expires_at > clock_timestamp()));
  IF v_links = '{}' THEN
    RETURN 'not_invited';
  END IF;
  PERFORM latch._end_links(v_links);
  PERFORM latch._log_action('withdraw_invitation', 'login', email, NULL);
  RETURN 'withdrawn';
END
$$;

COMMENT ON FUNCTION latch.withdraw_invitation(text) IS
  'Ends every invitation to any spelling of this email, and cancels those not yet mailed. Returns withdrawn, or else '
  'changes nothing and returns not_invited or has_account.';
REVOKE ALL ON FUNCTION latch.withdraw_invitation(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.withdraw_invitation(text) TO latch_admin;
