CREATE OR REPLACE FUNCTION latch._new_token()
RETURNS text
LANGUAGE sql VOLATILE
RETURN translate(encode(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()), 'base64'), '+/=', '-_');

COMMENT ON FUNCTION latch._new_token() IS
  'Private. 244 random bits in 43 characters that are safe in a cookie or URL.';
REVOKE ALL ON FUNCTION latch._new_token() FROM PUBLIC;
