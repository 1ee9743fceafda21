CREATE OR REPLACE FUNCTION latch._plain_address(client_ip inet)
RETURNS inet
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
  v_host inet := set_masklen(client_ip, -1);
BEGIN
  IF family(v_host) = 6 AND v_host <<= ANY ('{::ffff:0:0/96,64:ff9b::/96}'::inet[]) THEN
    RETURN inet '0.0.0.0' + ((v_host & inet '::ffff:ffff') - inet '::');
  END IF;
  RETURN v_host;
END
$$;

COMMENT ON FUNCTION latch._plain_address(inet) IS
  'Private. One host, with IPv4-mapped and NAT64 addresses as their IPv4.';
REVOKE ALL ON FUNCTION latch._plain_address(inet) FROM PUBLIC;
