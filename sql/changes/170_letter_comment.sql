COMMENT ON TABLE latch.letter_result IS 'Always empty: the shape of what lease_mail_of_kinds returns.';
COMMENT ON TABLE latch.sign_in_result IS
  'Always empty: the shape of what the functions that sign in return: a session, or a pending token and the steps '
  'that can complete it.';
