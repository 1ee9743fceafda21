CREATE OR REPLACE FUNCTION latch.allow_network(network cidr, reason text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
AS $$
DECLARE
  v_network cidr := latch._plain_network(network);
BEGIN
  IF EXISTS (SELECT FROM latch._too_wide_to_ban(ARRAY[v_network])) THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('%s is too wide to allow: the most is a /8, or an IPv6 /19', v_network),
      HINT = 'Lift the bans instead.';
  ELSIF length(reason) > 1000 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the reason is over 1,000 characters', HINT = 'Shorten it.';
  END IF;

  INSERT INTO latch.ban_exceptions (network, allowed_at, reason, actor) VALUES (v_network, now(), reason, session_user)
  ON CONFLICT ON CONSTRAINT ban_exceptions_pkey DO UPDATE
  SET allowed_at = excluded.allowed_at, reason = excluded.reason, actor = excluded.actor;
  INSERT INTO latch.admin_actions (action, policy, client_ip, reason) VALUES ('allow_network', '', v_network, reason);
END
$$;

COMMENT ON FUNCTION latch.allow_network(cidr, text) IS
  'Exempts a network from every ban, present or future, wider or narrower. It lifts no other limit. The call is in '
  'admin_log. Error 22023 if the network is wider than /8, or /19 for IPv6.';
REVOKE ALL ON FUNCTION latch.allow_network(cidr, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.allow_network(cidr, text) TO latch_admin;
