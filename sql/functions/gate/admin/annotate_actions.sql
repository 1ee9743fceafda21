CREATE OR REPLACE FUNCTION latch.annotate_actions(reason text, operator text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
BEGIN
  IF length(reason) > 1000 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the reason is over 1,000 characters', HINT = 'Shorten it.';
  ELSIF length(operator) > 320 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the operator''s name is over 320 characters', HINT = 'Shorten it.';
  END IF;
  -- These settings end with the transaction, so a pooled connection carries nothing to its next user.
  PERFORM set_config('latch.action_reason', coalesce(reason, ''), true),
          set_config('latch.action_operator', coalesce(operator, ''), true);
END
$$;

COMMENT ON FUNCTION latch.annotate_actions(text, text) IS
  'Gives a reason and an operator''s name to every row that the rest of this transaction adds to admin_log. A second '
  'call replaces both. Error 22023 past 1,000 and 320 characters.';
REVOKE ALL ON FUNCTION latch.annotate_actions(text, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.annotate_actions(text, text) TO latch_support, latch_admin;
