CREATE OR REPLACE FUNCTION latch._mailbox_of(email text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_tag CONSTANT text := '[+][^@]*@';
  -- The tag goes before folding, which turns a long email into a digest, and after it, which can make a plus sign.
  v_key text COLLATE "C" := regexp_replace(latch._login_key(regexp_replace(email, v_tag, '+@')), v_tag, '+@');
BEGIN
  RETURN least(v_key, latch._twin_key(v_key));
END
$$;

COMMENT ON FUNCTION latch._mailbox_of(text) IS
  'Private. What all +tags of an email share, in either form of its domain. The bare address is kept apart, so that '
  'mail to its tags cannot use up its own.';
REVOKE ALL ON FUNCTION latch._mailbox_of(text) FROM PUBLIC;
