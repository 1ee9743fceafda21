CREATE TABLE latch.unverified_accounts (
  key_hash bytea PRIMARY KEY
);
COMMENT ON TABLE latch.unverified_accounts IS
  'Private. Apps'' accounts that are counted under a key of their own, because their email may be someone else''s. '
  'The key is hashed, since it may hold that email and is kept until forget_login erases it.';
