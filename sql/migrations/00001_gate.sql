-- The gate's roles and tables. Its functions and views are in the functions migration.

-- +goose Up
SELECT pg_advisory_xact_lock(hashtext('latch migration'));

-- +goose StatementBegin
DO $$
DECLARE
  v_role text;
BEGIN
  IF current_setting('server_version_num')::integer < 150000
     OR current_setting('server_encoding') <> 'UTF8'
     OR to_regcollation('pg_catalog."und-x-icu"') IS NULL THEN
    RAISE feature_not_supported USING
      MESSAGE = 'Latch needs PostgreSQL 15 or later, built with ICU, and a UTF8 database';
  END IF;

  FOREACH v_role IN ARRAY '{latch_app,latch_server,latch_monitor,latch_support,latch_admin}'::text[] LOOP
    CONTINUE WHEN to_regrole(v_role) IS NOT NULL;
    BEGIN
      EXECUTE format('CREATE ROLE %I NOLOGIN', v_role);
    EXCEPTION
      WHEN duplicate_object OR unique_violation THEN
        NULL; -- Roles are cluster-wide: another database's migration got there first.
      WHEN insufficient_privilege THEN
        RAISE insufficient_privilege USING MESSAGE = format(
          'role %s is missing and %s may not create it. Have a DBA run, for each that is missing: '
          'CREATE ROLE latch_app; CREATE ROLE latch_server; CREATE ROLE latch_monitor; '
          'CREATE ROLE latch_support; CREATE ROLE latch_admin;', v_role, current_user);
    END;
  END LOOP;
END
$$;
-- +goose StatementEnd

CREATE SCHEMA latch;
COMMENT ON SCHEMA latch IS 'Latch: the login-guessing defence. Functions, views and latch.policies are the API; other tables are private.';
GRANT USAGE ON SCHEMA latch TO latch_app, latch_server, latch_monitor, latch_support, latch_admin;

CREATE TABLE latch.policies (
  name                   text COLLATE "C" PRIMARY KEY,
  delays                 interval[] NOT NULL DEFAULT '{0,0,0,0,15 min}',
  restarts               boolean    NOT NULL DEFAULT true,
  reveals_wait           boolean    NOT NULL DEFAULT false,
  forget_after           interval   NOT NULL DEFAULT '24 hours',
  max_failures           integer,
  rate_window            interval   NOT NULL DEFAULT '15 min',
  pair_limit             integer             DEFAULT 10,
  address_limit          integer             DEFAULT 100,
  exempt_networks        cidr[]     NOT NULL DEFAULT '{}',
  max_devices            integer    NOT NULL DEFAULT 10,
  device_lifetime        interval   NOT NULL DEFAULT '180 days',
  keep_attempts          interval   NOT NULL DEFAULT '30 days',
  alert_window           interval   NOT NULL DEFAULT '15 min',
  guessing_failures      integer             DEFAULT 10,
  stuffing_logins        integer             DEFAULT 20,
  stuffing_share         numeric             DEFAULT 0.25,
  enforced               boolean    NOT NULL DEFAULT true,
  allow_open_transaction boolean    NOT NULL DEFAULT false,
  message                text       NOT NULL DEFAULT 'Invalid email or password. After {attempts}, sign-in is paused for {pause}.',
  refusal_text           text       NOT NULL DEFAULT '',

  CONSTRAINT name_is_1_to_63_characters CHECK (length(name) BETWEEN 1 AND 63),
  CONSTRAINT delays_is_a_list_of_1_to_100
    CHECK (cardinality(delays) BETWEEN 1 AND 100 AND array_ndims(delays) = 1 AND array_lower(delays, 1) = 1),
  CONSTRAINT delays_are_0_to_10_years
    CHECK ((interval '0' <= ALL (delays) AND interval '10 years' >= ALL (delays)) IS TRUE),
  CONSTRAINT forget_after_is_positive_up_to_10_years CHECK (forget_after > '0' AND forget_after <= '10 years'),
  CONSTRAINT max_failures_is_positive CHECK (max_failures > 0),
  CONSTRAINT rate_window_is_positive_up_to_10_years CHECK (rate_window > '0' AND rate_window <= '10 years'),
  CONSTRAINT pair_limit_is_positive CHECK (pair_limit > 0),
  CONSTRAINT address_limit_is_positive CHECK (address_limit > 0),
  CONSTRAINT exempt_networks_has_no_null CHECK (array_position(exempt_networks, NULL) IS NULL),
  CONSTRAINT max_devices_is_0_to_1000 CHECK (max_devices BETWEEN 0 AND 1000),
  CONSTRAINT device_lifetime_is_positive_up_to_10_years CHECK (device_lifetime > '0' AND device_lifetime <= '10 years'),
  CONSTRAINT keep_attempts_is_0_to_100_years CHECK (keep_attempts BETWEEN '0' AND '100 years'),
  CONSTRAINT alert_window_is_positive_up_to_10_years CHECK (alert_window > '0' AND alert_window <= '10 years'),
  CONSTRAINT guessing_failures_is_positive CHECK (guessing_failures > 0),
  CONSTRAINT stuffing_logins_is_positive CHECK (stuffing_logins > 0),
  CONSTRAINT stuffing_share_is_0_to_1 CHECK (stuffing_share BETWEEN 0 AND 1),
  CONSTRAINT message_is_1_to_1000_characters CHECK (length(message) BETWEEN 1 AND 1000),
  CONSTRAINT message_uses_only_count_attempts_and_pause CHECK (message !~ '[{](?!(count|attempts|pause)[}])')
);
COMMENT ON TABLE latch.policies IS 'One row a user base or kind of secret. Change it with plain SQL: the next claim obeys, and admin_log records who did.';
COMMENT ON COLUMN latch.policies.name IS 'What callers pass as policy. It cannot be renamed.';
COMMENT ON COLUMN latch.policies.delays IS 'The pause after the 1st, 2nd, ... counted attempt.';
COMMENT ON COLUMN latch.policies.restarts IS 'True: the count starts again after the last pause. False: the last pause repeats.';
COMMENT ON COLUMN latch.policies.reveals_wait IS 'True sets retry_after for a pause too, so the client is told of it.';
COMMENT ON COLUMN latch.policies.forget_after IS 'A spelling''s failures are forgotten after this long without another.';
COMMENT ON COLUMN latch.policies.max_failures IS 'Consecutive failures, never forgotten, after which a budget is blocked until reset or unlocked. Null: no limit.';
COMMENT ON COLUMN latch.policies.rate_window IS 'How long each rate quota lasts from its first attempt.';
COMMENT ON COLUMN latch.policies.pair_limit IS 'Attempts a window for one login from one address or known device. Null: no limit.';
COMMENT ON COLUMN latch.policies.address_limit IS 'Attempts a window from one address. Null: no limit.';
COMMENT ON COLUMN latch.policies.exempt_networks IS 'Networks that skip address_limit, such as an office NAT.';
COMMENT ON COLUMN latch.policies.max_devices IS 'Known devices kept for one login. 0 turns them off.';
COMMENT ON COLUMN latch.policies.device_lifetime IS 'How long a device token is valid from when it was made.';
COMMENT ON COLUMN latch.policies.keep_attempts IS 'How long the attempt log is kept. It holds what was typed as a login.';
COMMENT ON COLUMN latch.policies.alert_window IS 'How far back latch.alerts looks.';
COMMENT ON COLUMN latch.policies.guessing_failures IS 'Uncleared attempts on one login, refused ones included, that raise a guessing alert. Null: none is raised.';
COMMENT ON COLUMN latch.policies.stuffing_logins IS 'Logins that failed and did not succeed that raise a stuffing alert. Null: none is raised.';
COMMENT ON COLUMN latch.policies.stuffing_share IS 'The share of the logins tried that those must also be. Null: any share.';
COMMENT ON COLUMN latch.policies.enforced IS 'False is a dry run: outcome says what would happen, and everything is compared.';
COMMENT ON COLUMN latch.policies.allow_open_transaction IS 'Lets an attempt be cleared in the transaction that claimed it. For an app''s test database only.';
COMMENT ON COLUMN latch.policies.message IS 'Template of the refusal text, with {count}, {attempts} and {pause}.';
COMMENT ON COLUMN latch.policies.refusal_text IS 'The message with its numbers filled in. Kept current by a trigger.';
GRANT SELECT ON latch.policies TO latch_monitor, latch_support, latch_admin;
GRANT INSERT, UPDATE, DELETE ON latch.policies TO latch_admin;

INSERT INTO latch.policies (name) VALUES ('login');
-- A request for mail is never cleared, so it would look like a failure to the alerts.
INSERT INTO latch.policies (name, delays, max_devices, guessing_failures, stuffing_logins, stuffing_share, message)
VALUES ('mail', '{0,0,1 hour}', 0, NULL, NULL, NULL, 'If mail can be sent to that address, it is on its way.');
-- Only someone who has already proved a secret can try these, so the account's own pause is the only limit.
INSERT INTO latch.policies (name, delays, max_failures, message, reveals_wait, max_devices, pair_limit, address_limit) VALUES
  ('pin',      '{0,0,15 min}',     NULL, 'Invalid PIN. After {attempts}, the PIN is paused for {pause}.',          true, 0, NULL, NULL),
  ('totp',     '{0,0,0,0,15 min}', 100,  'Invalid code. After {attempts}, codes are paused for {pause}.',          true, 0, NULL, NULL),
  ('recovery', '{0,0,0,0,15 min}', NULL, 'Invalid code. After {attempts}, recovery codes are paused for {pause}.', true, 0, NULL, NULL);

-- The tables that every claim writes have no foreign key: each would share-lock the one policy row.
-- Nor do the counters have a second index, so that their updates stay HOT.

CREATE TYPE latch.spelling_failures AS (
  spelling text COLLATE "C",
  failures integer,
  streak   integer,
  last_at  timestamptz
);
COMMENT ON TYPE latch.spelling_failures IS 'One exact spelling''s share of a budget. A null spelling holds those that no longer fit.';

CREATE TABLE latch.budgets (
  device_id       bigint      NOT NULL,
  last_failure_at timestamptz NOT NULL,
  locked_until    timestamptz,
  failures        integer     NOT NULL,
  streak          integer     NOT NULL,
  login_key       text COLLATE "C" NOT NULL,
  policy          text COLLATE "C" NOT NULL,
  spellings       latch.spelling_failures[] NOT NULL,
  CONSTRAINT budgets_pkey PRIMARY KEY (login_key, policy, device_id)
) WITH (fillfactor = 90, autovacuum_vacuum_scale_factor = 0.05);
COMMENT ON TABLE latch.budgets IS 'Private. Failures and the pause of one folded login: device 0 for all strangers, and a row for each known device. failures is this window''s sum over spellings, streak the sum across windows.';

CREATE TABLE latch.quotas (
  device_id bigint      NOT NULL,
  opened_at timestamptz NOT NULL,
  used      integer     NOT NULL,
  network   cidr        NOT NULL,
  login_key text COLLATE "C" NOT NULL,
  policy    text COLLATE "C" NOT NULL,
  spelling  text COLLATE "C",
  CONSTRAINT quotas_pkey PRIMARY KEY (login_key, network, policy, device_id)
) WITH (fillfactor = 90, autovacuum_vacuum_scale_factor = 0.05);
COMMENT ON TABLE latch.quotas IS 'Private. Fixed rate windows: of an address (empty login_key), of an address and a login, or of a known device (network ::/0). spelling is null once several have spent it.';

CREATE TABLE latch.attempt_log (
  id             uuid PRIMARY KEY,
  at             timestamptz NOT NULL,
  xact           xid8        NOT NULL,
  device_id      bigint      NOT NULL,
  address_window timestamptz,
  pair_window    timestamptz,
  cleared_at     timestamptz,
  compared       boolean NOT NULL,
  latched        boolean NOT NULL,
  withdrawn      boolean NOT NULL DEFAULT false,
  secret_read    boolean NOT NULL DEFAULT false,
  outcome        text    NOT NULL,
  client_ip      inet,
  policy         text COLLATE "C" NOT NULL,
  login          text COLLATE "C" NOT NULL,
  login_key      text COLLATE "C"
) WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX attempt_log_by_time ON latch.attempt_log (at);
COMMENT ON TABLE latch.attempt_log IS 'Private. Each attempt that was granted or moved a counter, with the rate windows it was charged to. Read latch.attempts instead.';

CREATE TABLE latch.devices (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at   timestamptz NOT NULL,
  presented_at timestamptz,
  token_hash   bytea NOT NULL UNIQUE,
  policy       text COLLATE "C" NOT NULL,
  login        text COLLATE "C" NOT NULL,
  login_key    text COLLATE "C" NOT NULL
);
CREATE INDEX devices_by_login ON latch.devices (login_key);
CREATE INDEX devices_by_age ON latch.devices (policy, created_at);
COMMENT ON TABLE latch.devices IS 'Private. Hashed tokens of browsers that have signed in, each for one exact spelling.';

CREATE TABLE latch.exemptions (
  login_key text COLLATE "C" NOT NULL,
  policy    text COLLATE "C" NOT NULL REFERENCES latch.policies ON DELETE CASCADE,
  login     text COLLATE "C" NOT NULL,
  PRIMARY KEY (login_key, policy, login)
);
COMMENT ON TABLE latch.exemptions IS 'Private. Exact spellings that are never locked.';

CREATE TABLE latch.admin_actions (
  id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at        timestamptz NOT NULL DEFAULT clock_timestamp(),
  actor     text NOT NULL DEFAULT session_user,
  action    text NOT NULL,
  policy    text COLLATE "C" NOT NULL,
  login     text COLLATE "C",
  login_key text COLLATE "C",
  client_ip inet,
  detail    jsonb
);
COMMENT ON TABLE latch.admin_actions IS 'Private. Who unlocked or changed what. Read latch.admin_log instead.';

-- A function's result is an empty table, not a composite type: only a table can tell sqlc which columns are never null.

CREATE TABLE latch.claim_result (
  compare        boolean NOT NULL,
  attempt        uuid,
  outcome        text    NOT NULL,
  retry_after    integer,
  locked_until   timestamptz,
  latched        boolean NOT NULL,
  known_device   boolean NOT NULL,
  rate_limit     integer,
  rate_remaining integer,
  rate_reset     integer,
  message        text    NOT NULL,
  rate_window    integer,
  locked_for     integer,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.claim_result IS 'Always empty: the shape of what claim_login_attempt returns.';
COMMENT ON COLUMN latch.claim_result.compare IS 'True: the attempt is counted, so compare the secret. False: do not read it.';
COMMENT ON COLUMN latch.claim_result.attempt IS 'What clear_login_attempt takes. Null unless compare.';
COMMENT ON COLUMN latch.claim_result.outcome IS 'compare, locked, blocked, rate_limited or invalid. For logs, not for the client.';
COMMENT ON COLUMN latch.claim_result.retry_after IS 'Seconds to wait, for a refusal that the client may be told of.';
COMMENT ON COLUMN latch.claim_result.locked_until IS 'The end of the pause that this attempt met or started. Only for someone already identified.';
COMMENT ON COLUMN latch.claim_result.latched IS 'This attempt started a pause.';
COMMENT ON COLUMN latch.claim_result.known_device IS 'The token was valid for this login.';
COMMENT ON COLUMN latch.claim_result.rate_limit IS 'The size of the address+login or device quota. Null without one.';
COMMENT ON COLUMN latch.claim_result.rate_remaining IS 'What is left of that quota.';
COMMENT ON COLUMN latch.claim_result.rate_reset IS 'Seconds until its window ends.';
COMMENT ON COLUMN latch.claim_result.message IS 'The one refusal text of the policy.';
COMMENT ON COLUMN latch.claim_result.rate_window IS 'The length of its window, in seconds.';
COMMENT ON COLUMN latch.claim_result.locked_for IS 'Seconds from now to locked_until, by the database''s clock.';

CREATE TABLE latch.status_result (
  policy               text    NOT NULL,
  login                text    NOT NULL,
  state                text    NOT NULL,
  failures             integer NOT NULL,
  consecutive_failures integer NOT NULL,
  last_failure_at      timestamptz,
  locked_until         timestamptz,
  limited_addresses    cidr[]  NOT NULL,
  limited_until        timestamptz,
  known_devices        integer NOT NULL,
  locked_devices       integer NOT NULL,
  limited_devices      integer NOT NULL,
  exempt               boolean NOT NULL,
  enforced             boolean NOT NULL,
  CONSTRAINT holds_no_rows CHECK (false)
);
COMMENT ON TABLE latch.status_result IS 'Always empty: the shape of what login_status returns.';
COMMENT ON COLUMN latch.status_result.policy IS 'The policy asked about.';
COMMENT ON COLUMN latch.status_result.login IS 'The login asked about.';
COMMENT ON COLUMN latch.status_result.state IS 'open, locked, blocked, exempt or invalid, for a browser with no device cookie.';
COMMENT ON COLUMN latch.status_result.failures IS 'Failures of unknown browsers in this window.';
COMMENT ON COLUMN latch.status_result.consecutive_failures IS 'The same across windows, which max_failures limits.';
COMMENT ON COLUMN latch.status_result.last_failure_at IS 'When the newest of them was.';
COMMENT ON COLUMN latch.status_result.locked_until IS 'When the pause ends.';
COMMENT ON COLUMN latch.status_result.limited_addresses IS 'Addresses that have tried this login and that a rate gate now refuses.';
COMMENT ON COLUMN latch.status_result.limited_until IS 'When the last of them is let in again.';
COMMENT ON COLUMN latch.status_result.known_devices IS 'Valid device tokens.';
COMMENT ON COLUMN latch.status_result.locked_devices IS 'Of those, how many are paused or blocked.';
COMMENT ON COLUMN latch.status_result.limited_devices IS 'Of those, how many have spent their quota.';
COMMENT ON COLUMN latch.status_result.exempt IS 'This exact spelling is never locked.';
COMMENT ON COLUMN latch.status_result.enforced IS 'False in a dry run.';
