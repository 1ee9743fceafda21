CREATE OR REPLACE FUNCTION latch._queue_sign_in_code(
  account latch.accounts, code_id uuid, client_ip inet, user_agent text)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  PERFORM latch._queue_mail('sign_in_code', account.email, account.id, NULL, NULL, mail_id => code_id);
  UPDATE latch.mail m SET sign_in_count = 1, sign_ins = jsonb_build_array(jsonb_build_object(
    'address', host(latch._plain_address(client_ip)), 'user_agent', left(coalesce(user_agent, ''), 300),
    'at', clock_timestamp()))
  WHERE m.id = code_id;
END
$$;

COMMENT ON FUNCTION latch._queue_sign_in_code(latch.accounts, uuid, inet, text) IS
  'Private. Queues the mail of an earned code, which says who asked. The code itself is made when the mail is leased.';
REVOKE ALL ON FUNCTION latch._queue_sign_in_code(latch.accounts, uuid, inet, text) FROM PUBLIC;
