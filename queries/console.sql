-- name: ConsoleUser :one
-- Who is connected, which of these functions they may call, and what every page needs besides.
SELECT current_user::text AS name, now()::timestamptz AS now,
       ARRAY(SELECT f.proname::text FROM pg_catalog.pg_proc f
             WHERE f.proname::text = ANY (@functions::text[]) AND f.pronamespace = 'latch'::regnamespace
               AND has_function_privilege(f.oid, 'EXECUTE'))::text[] AS may_call,
       ARRAY(SELECT p.name FROM latch.policies p ORDER BY p.name <> 'login', p.name)::text[] AS policies;

-- name: PageOfLimitedAddresses :many
-- A nil network means every address.
SELECT policy, client_ip::cidr AS network, coalesce(login, '')::text AS login, (login IS NULL)::boolean AS every_login,
       used::integer AS used, limited_until::timestamptz AS limited_until
FROM latch.limited_addresses
WHERE sqlc.narg(overlapping)::cidr IS NULL OR client_ip && sqlc.narg(overlapping)::cidr
ORDER BY limited_until DESC, policy, client_ip, login
LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: PageOfBans :many
-- A nil network means every ban, and any other those that share an address with it.
SELECT * FROM latch.banned_networks
WHERE sqlc.narg(overlapping)::cidr IS NULL OR network && sqlc.narg(overlapping)::cidr
ORDER BY banned_at DESC, network LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: BannedAmong :many
-- Those of these networks that a ban covers whole.
SELECT n::cidr AS network FROM unnest(@networks::cidr[]) n
WHERE EXISTS (SELECT FROM latch.banned_networks b WHERE b.network >>= n);

-- name: NetworkLastDay :one
SELECT count(*) FILTER (WHERE NOT cleared) AS failures,
       count(DISTINCT folded_login) FILTER (WHERE cleared AND confirmation <> 'asked') AS logins_signed_in
FROM latch.attempts WHERE at > now() - interval '1 day' AND client_ip <<= @network::cidr;

-- name: PolicySettings :many
-- Read from the catalogue, so that a new column needs no change here. Each value is an SQL literal.
SELECT c.attname::text AS name, coalesce(col_description(c.attrelid, c.attnum), '')::text AS meaning,
       (CASE jsonb_typeof(to_jsonb(p) -> c.attname::text)
          WHEN 'array' THEN quote_literal(
            ARRAY(SELECT jsonb_array_elements_text(to_jsonb(p) -> c.attname::text))::text)
          WHEN 'string' THEN quote_literal(to_jsonb(p) ->> c.attname::text)
          ELSE coalesce(to_jsonb(p) ->> c.attname::text, 'NULL') END)::text AS value,
       quote_literal(p.name)::text AS quoted_policy
FROM latch.policies p, pg_catalog.pg_attribute c
WHERE p.name = @policy::text AND c.attrelid = 'latch.policies'::regclass AND c.attnum > 0 AND NOT c.attisdropped
  AND c.attname NOT IN ('name', 'refusal_text')
ORDER BY c.attnum;

-- name: PageOfAdminLog :many
-- The rows that hold this text, in any case, or that concern an address of this network.
SELECT at, actor::text AS actor, coalesce(operator, '')::text AS operator, action, policy, login,
       coalesce(abbrev(client_ip), '')::text AS address, coalesce(nullif(detail::text, '{}'), '')::text AS detail,
       coalesce(reason, '')::text AS reason
FROM latch.admin_log
WHERE strpos(lower(concat_ws(' ', actor, operator, action, policy, login, abbrev(client_ip), reason) COLLATE "default"),
             lower(@search::text)) > 0
   OR client_ip && sqlc.narg(overlapping)::cidr
ORDER BY at DESC, action, policy, login LIMIT @max_rows::integer OFFSET @skip::integer;

-- name: OperatorsOfBans :many
-- Who made each of these bans, where that was a person behind a shared database user.
SELECT b.network::cidr AS network, a.operator::text AS operator
FROM latch.banned_networks b, latch.admin_log a
WHERE b.network = ANY (@networks::cidr[]) AND a.at BETWEEN b.banned_at AND b.banned_at + interval '1 minute'
  AND a.action = 'ban_network' AND a.client_ip = b.network AND a.operator IS NOT NULL
ORDER BY a.at;
