CREATE OR REPLACE FUNCTION latch._drop_reason_naming(logins text[])
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_reason text := current_setting('latch.action_reason', true);
BEGIN
  PERFORM set_config('latch.action_reason', '', true)
  FROM unnest(array_remove(logins, NULL)) login, unnest(ARRAY[login, latch._login_key(login)]) spelling
  WHERE spelling <> '' AND strpos(lower(v_reason COLLATE "und-x-icu"), lower(spelling COLLATE "und-x-icu")) > 0;
END
$$;

COMMENT ON FUNCTION latch._drop_reason_naming(text[]) IS
  'Private. Drops this transaction''s reason if it holds one of these logins, so that the record of an erasure does '
  'not name whom it erased.';
REVOKE ALL ON FUNCTION latch._drop_reason_naming(text[]) FROM PUBLIC;
