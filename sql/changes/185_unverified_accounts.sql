CREATE TABLE latch.unverified_accounts (
  account_key text COLLATE "C" PRIMARY KEY
);
COMMENT ON TABLE latch.unverified_accounts IS
  'Private. Apps'' accounts that are counted under a key of their own, because their email may be someone else''s.';
