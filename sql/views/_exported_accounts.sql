CREATE OR REPLACE VIEW latch._exported_accounts AS
SELECT a.id, a.email, a.created_at, a.password_hash,
       a.disabled_at IS NOT NULL AS disabled,
       latch._awaits_reset(a) AS must_reset,
       a.passkey_required
         OR EXISTS (SELECT FROM latch.factors f WHERE f.account_id = a.id AND f.kind = 'totp') AS second_factor
FROM latch.accounts a;

COMMENT ON VIEW latch._exported_accounts IS
  'Private. What latch account export writes. It holds the hashes, so it is granted to no role.';
