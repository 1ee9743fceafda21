-- These comments are the full reference to the policies and the claim, to which the manual points.
COMMENT ON SCHEMA latch IS
  'Latch: the login-guessing defence. Functions, views, latch.policies and latch.session_rules are the API. Other '
  'tables are private, and PUBLIC has no privilege here.';
COMMENT ON TABLE latch.policies IS
  'One row for each user base or kind of secret. Change it with plain SQL: the next claim obeys, and admin_log '
  'records who did. Deleting a policy deletes its counters, devices, exemptions and attempt log, reading each of the '
  'gate''s tables once.';
COMMENT ON COLUMN latch.policies.name IS
  'What callers pass as policy, up to 63 characters. It cannot be renamed.';
COMMENT ON COLUMN latch.policies.delays IS
  'The pause after the 1st, 2nd, ... counted attempt, up to 100 entries. A change leaves pauses already started as '
  'they are.';
COMMENT ON COLUMN latch.policies.reveals_wait IS
  'True sets retry_after for a pause too, so the client is told of it. Claim an unknown login trimmed and '
  'lower-cased, or its waits can be told from an account''s.';
COMMENT ON COLUMN latch.policies.max_failures IS
  'Consecutive failures, never forgotten, after which a budget is blocked until reset or unlocked. A blocked claim '
  'has neither retry_after nor locked_until. prune then keeps the count of every login that has failed, real or not. '
  'Null: no limit.';
COMMENT ON COLUMN latch.policies.exempt_networks IS
  'Networks that skip address_limit, the site quota and sieges, such as an office NAT. Bans still apply.';
COMMENT ON COLUMN latch.policies.max_devices IS
  'Known devices kept for one login, up to 1,000. 0 turns them off.';
COMMENT ON COLUMN latch.policies.device_lifetime IS
  'How long a device token is valid from when it was made. Use does not extend it.';
COMMENT ON COLUMN latch.policies.keep_attempts IS
  'The age at which prune removes rows of the attempt log. They hold what was typed as a login, which can be a '
  'password in the wrong field.';
COMMENT ON COLUMN latch.policies.keep_successes IS
  'Successes of one login in a rate_window that each keep a row of the attempt log, up to 1,000. No quota limits a '
  'right password, so later ones add to repeats in a row of the same minute and address; past three times as many, of '
  'any address. Null: all keep a row.';
COMMENT ON COLUMN latch.policies.stuffing_share IS
  'The share of the logins tried, from 0 to 1, that stuffing_logins must also be. It keeps a busy site''s typos from '
  'raising an alert. Null: any share.';
COMMENT ON COLUMN latch.policies.enforced IS
  'False is a dry run, which protects nothing and logs every attempt. outcome says what would happen, besieged and '
  'banned included, but compare is always true and retry_after null.';
COMMENT ON COLUMN latch.policies.message IS
  'Template of the refusal text, up to 1,000 characters. {count} is the number of the first attempt that earns a '
  'pause (5), {attempts} the same in English (5 failed attempts), and {pause} the pause (15 minutes, or a while if '
  'the pauses differ). Any other { is refused. If delays holds no pause, sentences with a placeholder are left out.';
COMMENT ON COLUMN latch.policies.site_limit IS
  'Strangers'' attempts that may be compared and stay uncleared in one site_window, over all logins and addresses. A '
  'change keeps what the window has used. Commit it at once: until then, strangers are refused. 0: every new browser '
  'needs a pass. Null: no limit.';
COMMENT ON COLUMN latch.policies.site_window IS
  'How often the site quota refills, from 1 second to 28 days. Windows follow each other from the moment that '
  'site_limit is set, so a burst across the end of one can get two windows'' worth.';
COMMENT ON COLUMN latch.claim_result.retry_after IS
  'Seconds to wait, rounded up. Set only for a refusal that the client may be told of. If both rate quotas are spent, '
  'it is the longer wait. For a ban it is at most an hour.';
COMMENT ON COLUMN latch.claim_result.rate_limit IS
  'The size of the address+login or device quota, for RateLimit headers. Null without one.';
COMMENT ON COLUMN latch.claim_result.message IS
  'The policy''s refusal text, the same for every outcome.';
COMMENT ON COLUMN latch.status_result.limited_addresses IS
  'Addresses that have tried this login and that a quota now refuses.';
