CREATE OR REPLACE FUNCTION latch._end_email_change(account uuid)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  UPDATE latch.accounts a SET pending_email = NULL WHERE a.id = account AND a.pending_email IS NOT NULL;
  PERFORM latch._end_links(ARRAY(
    SELECT l.id FROM latch.mail m JOIN latch.links l ON l.id = m.id
    WHERE m.account_id = account AND l.purpose = 'email_change'));
END
$$;

COMMENT ON FUNCTION latch._end_email_change(uuid) IS
  'Private. Ends a locked account''s pending change of email. Its link is filed under the new address, so it does not '
  'end with the account''s other links.';
REVOKE ALL ON FUNCTION latch._end_email_change(uuid) FROM PUBLIC;
