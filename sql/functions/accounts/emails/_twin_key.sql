CREATE OR REPLACE FUNCTION latch._twin_key(email_key text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_domain text COLLATE "C" := split_part(email_key, '@', 2);
  v_mailbox text := split_part(email_key, '@', 1) || '@';
  v_unicode text COLLATE "C";
  v_ascii text COLLATE "C";
BEGIN
  IF email_key IS NULL OR octet_length(v_domain) = length(v_domain) AND strpos(v_domain, 'xn--') = 0 THEN
    RETURN NULL;
  END IF;

  SELECT v_mailbox || string_agg(u, '.' ORDER BY at),
         v_mailbox || string_agg(coalesce(latch._ascii_label(u), u), '.' ORDER BY at)
  INTO v_unicode, v_ascii
  FROM string_to_table(v_domain, '.') WITH ORDINALITY t (label, at), latch._unicode_label(label) u;

  -- Each key must be the other's only twin, or a real account would share its budget with other spellings than an
  -- unknown email does. So a domain that mixes the forms has no twin, nor has one that folding would change, such
  -- as one with a sharp s or a final sigma.
  IF v_unicode <> v_ascii AND email_key IN (v_unicode, v_ascii)
     AND latch._login_key(v_unicode) = v_unicode AND latch._login_key(v_ascii) = v_ascii THEN
    RETURN CASE email_key WHEN v_ascii THEN v_unicode ELSE v_ascii END;
  END IF;
  RETURN NULL;
END
$$;

COMMENT ON FUNCTION latch._twin_key(text) IS
  'Private. The key of the same email with its domain in the other form, Unicode or xn--. Null if it has none.';
REVOKE ALL ON FUNCTION latch._twin_key(text) FROM PUBLIC;
