CREATE OR REPLACE FUNCTION latch._new_attempt_id()
RETURNS uuid
LANGUAGE sql VOLATILE
RETURN encode(
  substr(int8send((date_part('epoch', clock_timestamp()) * 1000)::bigint), 3)
    || substr(uuid_send(gen_random_uuid()), 7),
  'hex')::uuid;

COMMENT ON FUNCTION latch._new_attempt_id() IS
  'Private. A UUID that starts with the time, so that the log''s index grows at its end.';
REVOKE ALL ON FUNCTION latch._new_attempt_id() FROM PUBLIC;
