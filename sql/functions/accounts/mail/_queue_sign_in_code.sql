CREATE OR REPLACE FUNCTION latch._queue_sign_in_code(
  account latch.accounts, code_id uuid, client_ip inet, user_agent text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  INSERT INTO latch.mail (id, kind, recipient, email_key, account_id, sign_ins, sign_in_count)
  VALUES (code_id, 'sign_in_code', account.email, account.email_key, account.id, jsonb_build_array(jsonb_build_object(
    'address', host(latch._plain_address(client_ip)), 'user_agent', left(coalesce(user_agent, ''), 300),
    'at', clock_timestamp())), 1);
END
$$;

COMMENT ON FUNCTION latch._queue_sign_in_code(latch.accounts, uuid, inet, text) IS
  'Private. Queues the mail of an earned code, which says who asked. The code itself is made when the mail is leased.';
REVOKE ALL ON FUNCTION latch._queue_sign_in_code(latch.accounts, uuid, inet, text) FROM PUBLIC;
