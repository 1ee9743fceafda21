ALTER TABLE latch.policies
  ADD COLUMN site_limit integer CONSTRAINT site_limit_is_not_negative CHECK (site_limit >= 0),
  ADD COLUMN site_window interval NOT NULL DEFAULT '1 hour' CONSTRAINT site_window_is_1_second_to_28_days
    CHECK (site_window BETWEEN '1 second' AND '28 days' AND date_trunc('month', site_window) = '0');
COMMENT ON COLUMN latch.policies.site_limit IS
  'Strangers'' attempts that may be compared and stay uncleared in one site_window, over all logins and addresses. 0: '
  'every new browser needs a pass. Null: no limit.';
COMMENT ON COLUMN latch.policies.site_window IS 'How often the site quota refills.';

ALTER TABLE latch.claim_result ADD COLUMN needs_pass boolean NOT NULL;
COMMENT ON COLUMN latch.claim_result.needs_pass IS
  'The policy is under siege. A pass or a known device would get this attempt through.';
COMMENT ON COLUMN latch.claim_result.outcome IS
  'compare, locked, blocked, rate_limited, besieged, banned or invalid. For logs, not for the client.';

ALTER TABLE latch.status_result
  ADD COLUMN besieged_until timestamptz,
  ADD COLUMN banned_networks cidr[] NOT NULL;
COMMENT ON COLUMN latch.status_result.besieged_until IS 'When the siege of this policy ends. Null if there is none.';
COMMENT ON COLUMN latch.status_result.banned_networks IS
  'Bans in force that cover an address in this login''s last 100 attempts.';

ALTER TABLE latch.attempt_log ADD COLUMN site_window timestamptz;

CREATE TYPE latch.site_check AS (refusal text, retry_at timestamptz, owes_unit boolean);
COMMENT ON TYPE latch.site_check IS
  'Private. How an attempt fared at the bans and sieges. owes_unit is true if comparing it spends the site quota.';

CREATE TABLE latch.site_shares (
  opened_at timestamptz NOT NULL,
  share_no  integer     NOT NULL,
  units     integer     NOT NULL,
  used      integer     NOT NULL,
  policy    text COLLATE "C" NOT NULL REFERENCES latch.policies ON DELETE CASCADE,
  PRIMARY KEY (policy, share_no)
) WITH (fillfactor = 50);
COMMENT ON TABLE latch.site_shares IS
  'Private. A site quota, dealt out over up to 256 rows so that claims never queue on one. The units add up to '
  'site_limit. used belongs to the window that began at opened_at.';

CREATE TABLE latch.siege_log (
  id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  started_at timestamptz NOT NULL,
  ends_at    timestamptz NOT NULL,
  refills_at timestamptz,
  refused    bigint NOT NULL DEFAULT 0,
  policy     text COLLATE "C" NOT NULL REFERENCES latch.policies ON DELETE CASCADE
);
CREATE INDEX sieges_by_window ON latch.siege_log (policy, refills_at) WHERE refills_at IS NOT NULL;
CREATE INDEX sieges_by_hand ON latch.siege_log (policy, ends_at) WHERE refills_at IS NULL;
COMMENT ON TABLE latch.siege_log IS
  'Private. Each siege. refills_at is the end of the window whose quota was spent, or null if an operator began it. '
  'Read latch.sieges instead.';

CREATE TABLE latch.siege_counters (
  siege_id   bigint  NOT NULL REFERENCES latch.siege_log ON DELETE CASCADE,
  refused    bigint  NOT NULL DEFAULT 0,
  counter_no integer NOT NULL,
  PRIMARY KEY (siege_id, counter_no)
) WITH (fillfactor = 50);
COMMENT ON TABLE latch.siege_counters IS
  'Private. The refusals of a siege, spread over 32 rows so that they never queue on one. Once it is over, prune adds '
  'them to siege_log.';

CREATE TABLE latch.passes (
  expires_at timestamptz NOT NULL,
  token_hash bytea PRIMARY KEY,
  policy     text COLLATE "C" NOT NULL,
  login      text COLLATE "C" NOT NULL,
  login_key  text COLLATE "C" NOT NULL
);
CREATE INDEX passes_by_login ON latch.passes (login_key);
CREATE INDEX passes_by_expiry ON latch.passes (expires_at);
COMMENT ON TABLE latch.passes IS
  'Private. Hashed tokens that each let one claim of one exact spelling through a siege.';

CREATE TABLE latch.bans (
  banned_at timestamptz NOT NULL,
  until     timestamptz,
  network   cidr PRIMARY KEY,
  actor     text NOT NULL,
  reason    text
);
CREATE INDEX bans_by_address ON latch.bans USING spgist (network inet_ops);
CREATE INDEX bans_by_expiry ON latch.bans (until) WHERE until IS NOT NULL;
COMMENT ON TABLE latch.bans IS
  'Private. Networks that are refused under every policy. Read latch.banned_networks instead.';
