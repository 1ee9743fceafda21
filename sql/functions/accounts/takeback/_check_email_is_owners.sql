CREATE OR REPLACE FUNCTION latch._check_email_is_owners(account latch.accounts, named_as text, undo_since timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._login_key(named_as);
  v_names text[] := ARRAY[v_key, latch._twin_key(v_key)];
  v_change latch.former_emails;
BEGIN
  SELECT * INTO v_change FROM latch.former_emails f
  WHERE f.account_id = account.id AND NOT f.undone AND f.left_at < coalesce(undo_since, 'infinity')
    AND (f.email_key = ANY (v_names) AND account.email_key <> ALL (array_remove(v_names, NULL))
         OR NOT f.approved AND f.left_at > clock_timestamp() - interval '7 days')
  ORDER BY f.email_key = ANY (v_names) IS TRUE DESC, f.left_at LIMIT 1;
  IF FOUND THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'the account''s email was changed, so the link might go to an intruder',
      DETAIL = jsonb_build_object('from', v_change.email, 'to', account.email, 'at', v_change.left_at,
                                  'undo_since', v_change.began_at),
      HINT = 'Call force_reset with this undo_since, or with keep_email if the new email is right.';
  END IF;
END
$$;

COMMENT ON FUNCTION latch._check_email_is_owners(latch.accounts, text, timestamptz) IS
  'Private. Error 55000 if an operator named the account by a former email, or its email changed in the last 7 days, '
  'and undoing since that time leaves the change in place.';
REVOKE ALL ON FUNCTION latch._check_email_is_owners(latch.accounts, text, timestamptz) FROM PUBLIC;
