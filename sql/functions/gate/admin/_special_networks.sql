CREATE OR REPLACE FUNCTION latch._special_networks()
RETURNS cidr[]
LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
  -- The three IPv6 networks are everything outside 2000::/3, the only part that is public.
  RETURN '{0.0.0.0/8, 10.0.0.0/8, 100.64.0.0/10, 127.0.0.0/8, 169.254.0.0/16, 172.16.0.0/12, 192.0.0.0/24,
    192.168.0.0/16, 198.18.0.0/15, 224.0.0.0/3, ::/3, 4000::/2, 8000::/1}'::cidr[];
END
$$;

COMMENT ON FUNCTION latch._special_networks() IS
  'Private. The private, shared, loopback, link-local, multicast and reserved ranges. Behind such an address stands a '
  'proxy, an office, a VPN or a provider''s many customers, so Latch bans one only if a person names it.';
REVOKE ALL ON FUNCTION latch._special_networks() FROM PUBLIC;
