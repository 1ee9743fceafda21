CREATE OR REPLACE FUNCTION latch.diagnose_address(client_ip inet, login text DEFAULT NULL)
RETURNS SETOF latch.diagnosis_result
LANGUAGE plpgsql VOLATILE ROWS 3
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_host inet := latch._plain_address(client_ip);
  v_key text COLLATE "C" := latch._login_key(coalesce(login, ''));
BEGIN
  IF v_host IS NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the address is null', HINT = 'Pass the address that they come from.';
  END IF;

  RETURN QUERY
  SELECT * FROM latch._diagnose_networks(v_key, login, v_host) c WHERE c.cause <> 'login_besieged'
  UNION ALL
  SELECT p.enforced AND p.name <> 'mail', p.name COLLATE "default", 'logins_limited',
         format('Logins that %s has tried too often, and may not try until %s at the latest: %s.',
                abbrev(q.network::inet), latch._in_utc(max(q.limited_until)), count(*)),
         'If their owners are there, wait, or lift its limits.', 'unlock_address', host(v_host), NULL
  FROM latch._spent_quotas q JOIN latch.policies p ON p.name = q.policy
  WHERE v_key IS NULL AND q.network = latch._network_of(v_host) AND q.device_id = 0 AND NOT q.whole_address
  GROUP BY p.name, q.network
  ORDER BY 1 DESC, 3, 2;
END
$$;

COMMENT ON FUNCTION latch.diagnose_address(inet, text) IS
  'What refuses an address now, under every policy, in the rows of diagnose_login: banned, address_limited, '
  'address_besieged or besieged. Its limit at one login counts if that login is given. Without one, logins_limited '
  'says how many it may not try. No row means that nothing refuses it.';
REVOKE ALL ON FUNCTION latch.diagnose_address(inet, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.diagnose_address(inet, text) TO latch_monitor, latch_support, latch_admin;
