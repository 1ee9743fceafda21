ALTER TABLE latch.attempt_log ALTER COLUMN id SET DEFAULT encode(
  substr(int8send((date_part('epoch', clock_timestamp()) * 1000)::bigint), 3)
    || substr(uuid_send(gen_random_uuid()), 7),
  'hex')::uuid;
COMMENT ON COLUMN latch.attempt_log.id IS 'It starts with the time, so that the index grows at its end.';

COMMENT ON COLUMN latch.quotas.named IS
  'True if address_limit applies, and not pair_limit. login_key is then the name of what is counted, or empty.';
UPDATE latch.quotas SET login_key = 'passkey challenges', named = true WHERE login_key = 'CHALLENGE';
