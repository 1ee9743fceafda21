ALTER TABLE latch.quotas ADD COLUMN named boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN latch.quotas.named IS
  'True for a further quota of an address, which a caller keeps under a name of its own. login_key is that name.';

-- Only a quota that may be spent needs the mark at once. Any other gets it the next time that it is used.
UPDATE latch.quotas SET named = true
WHERE login_key = 'CHALLENGE'
  AND used >= (SELECT least(pair_limit, address_limit) FROM latch.policies WHERE name = 'login');

CREATE TYPE latch.rate_check AS (
  retry_at       timestamptz,
  address_window timestamptz,
  pair_window    timestamptz,
  site_window    timestamptz,
  shown_limit    integer,
  shown_used     integer,
  shown_window   timestamptz
);
COMMENT ON TYPE latch.rate_check IS
  'Private. How an attempt fared at the quotas. retry_at is set if one refused it. Each of the three windows is when '
  'the one that it was charged to opened. The shown quota is the one that the client may be told of.';
