CREATE OR REPLACE FUNCTION latch._check_support_may_undo(account latch.accounts, since timestamptz, keep_email boolean)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_email_left_at timestamptz := (
    SELECT min(f.left_at) FROM latch.former_emails f
    WHERE f.account_id = account.id AND f.left_at >= since AND NOT f.undone);
  v_oldest_change timestamptz :=
    least(v_email_left_at, (SELECT min(f.added_at) FROM latch._factors_added_since(account, since) f));
BEGIN
  IF v_oldest_change IS NULL OR has_function_privilege(latch._caller(), 'latch.reset_factors(text)', 'EXECUTE') THEN
    RETURN;
  END IF;
  IF keep_email AND v_email_left_at IS NOT NULL OR NOT EXISTS (
    SELECT FROM latch.take_backs t
    WHERE t.account_id = account.id AND t.signed_in_at <= v_oldest_change AND t.expires_at > clock_timestamp()) THEN
    RAISE insufficient_privilege USING
      MESSAGE = 'that would undo what no live take-back link could, which needs latch_admin',
      HINT = 'Give a later time, or ask an admin.';
  END IF;
END
$$;

COMMENT ON FUNCTION latch._check_support_may_undo(latch.accounts, timestamptz, boolean) IS
  'Private. Error 42501 if the caller is no admin and would undo more than the owner''s own link can. Support is then '
  'no way past a second step.';
REVOKE ALL ON FUNCTION latch._check_support_may_undo(latch.accounts, timestamptz, boolean) FROM PUBLIC;
