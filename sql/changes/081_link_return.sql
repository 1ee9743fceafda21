ALTER TABLE latch.mail ADD COLUMN return_to text;
COMMENT ON COLUMN latch.mail.return_to IS
  'Where whoever asked for the link was going. The server checks it when it is stored and again when it is used.';

ALTER TABLE latch.link_result ADD COLUMN return_to text;
COMMENT ON COLUMN latch.link_result.return_to IS
  'Where the link leads after sign-in. Only the functions that find a link give it.';
