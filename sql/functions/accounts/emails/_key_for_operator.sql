CREATE OR REPLACE FUNCTION latch._key_for_operator(email text)
RETURNS text
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_key text COLLATE "C" := latch._account_key(latch._login_key(email));
  v_twin text COLLATE "C" := latch._twin_key(v_key);
  v_id uuid := substring(v_key FROM '^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$')::uuid;
BEGIN
  RETURN coalesce(
    (SELECT a.email_key FROM latch.accounts a WHERE a.email_key = v_key),
    (SELECT a.email_key FROM latch.former_emails f JOIN latch.accounts a ON a.id = f.account_id
     WHERE f.email_key IN (v_key, v_twin) AND f.left_at > now() - interval '30 days' ORDER BY f.id DESC LIMIT 1),
    (SELECT a.email_key FROM latch.accounts a WHERE a.id = v_id),
    v_key);
END
$$;

COMMENT ON FUNCTION latch._key_for_operator(text) IS
  'Private. _account_key for an operator: if no account has this email, the key of the last one that had it in the '
  'past 30 days, or that has it as its id.';
REVOKE ALL ON FUNCTION latch._key_for_operator(text) FROM PUBLIC;
