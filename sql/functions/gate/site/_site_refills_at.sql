CREATE OR REPLACE FUNCTION latch._site_refills_at(rules latch.policies)
RETURNS timestamptz
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_opened_at timestamptz;
BEGIN
  -- Windows follow one another without a gap, so the start of any one tells where the present one lies.
  SELECT s.opened_at INTO v_opened_at FROM latch.site_shares s WHERE (s.policy, s.share_no) = (rules.name, 0);
  RETURN date_bin(rules.site_window, clock_timestamp(), coalesce(v_opened_at, 'epoch'))
    + latch._in_seconds(rules.site_window);
END
$$;

COMMENT ON FUNCTION latch._site_refills_at(latch.policies) IS
  'Private. When the site quota''s present window ends.';
REVOKE ALL ON FUNCTION latch._site_refills_at(latch.policies) FROM PUBLIC;
