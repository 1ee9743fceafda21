-- name: ClaimLoginAttempt :one
-- Counts an attempt and says whether to compare its secret. Call it on a pool, never in a transaction.
SELECT * FROM latch.claim_login_attempt(@login::text, sqlc.narg(client_ip)::inet, sqlc.narg(device_token)::text, @policy::text);

-- name: ClearLoginAttempt :one
-- Call when the secret was right. False means do not sign in.
SELECT latch.clear_login_attempt(@attempt::uuid);

-- name: RememberDevice :one
-- Returns a token for a cookie, or "" if the policy has no known devices.
SELECT coalesce(latch.remember_device(@login::text, @policy::text), '')::text AS token;

-- name: OfferDevice :one
-- RememberDevice for a client that may keep no cookies. It evicts no browser, and returns "" if there is no room.
SELECT coalesce(latch.offer_device(@login::text, @policy::text), '')::text AS token;

-- name: AdoptSession :one
-- RememberDevice for a browser whose session began before Latch. It returns "" if devices were ever revoked.
SELECT coalesce(latch.adopt_session(@login::text, @policy::text), '')::text AS token;

-- name: KeyForEmail :one
-- The login to count an account under, for an app that verifies no emails.
SELECT latch.key_for_email(@email::text, @account_key::text, @just_chosen::boolean)::text AS login;

-- name: ResetLogin :exec
SELECT latch.reset_login(@login::text, @policy::text);

-- name: Prune :one
SELECT latch.prune();

-- name: SchemaVersion :one
SELECT latch.schema_version();

-- name: IssuePass :one
-- Returns a token that takes one claim through a siege, or "" if the login is invalid.
SELECT coalesce(latch.issue_pass(@login::text, @policy::text), '')::text AS pass;

-- name: MarkBreached :exec
SELECT latch.mark_breached(@attempt::uuid);

-- name: FinishLoginAttempt :one
-- Call when the password was right. It clears the attempt, and says whether a mailed code must confirm it.
SELECT * FROM latch.finish_login_attempt(
  @attempt::uuid, sqlc.narg(client_ip)::inet, NOT @cannot_mail::boolean, @second_step::boolean, @keeps_cookies::boolean);

-- name: RequestCode :one
-- Returns a code to mail to someone who is locked or besieged, or "" if a limit or a ban holds it back.
SELECT coalesce(latch.request_code(@login::text, sqlc.narg(client_ip)::inet, @policy::text), '')::text AS code;

-- name: RedeemCode :one
-- Spends a code and returns a device token, or "" if the code is wrong.
SELECT coalesce(latch.redeem_code(@login::text, @code::text, sqlc.narg(client_ip)::inet, @policy::text), '')::text AS token;

-- name: WaiveConfirmation :exec
SELECT latch.waive_confirmation(@login::text, @duration::interval, @policy::text);

-- name: NeedsPass :one
-- Says whether a siege would refuse a new browser at this address now.
SELECT latch.needs_pass(sqlc.narg(client_ip)::inet, @policy::text);

-- name: CodeForLock :one
-- Returns a code to mail with the news of the lock that this failed attempt started, or "".
SELECT coalesce(latch.code_for_lock(@attempt::uuid), '')::text AS code;
