CREATE OR REPLACE FUNCTION latch._take_back_of_link(link uuid)
RETURNS latch.take_backs
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  RETURN (SELECT t FROM latch.mail m, latch._live_take_back(m.take_back_id) t, latch.accounts a
          WHERE m.id = link AND m.recipient = t.email AND a.id = t.account_id AND a.disabled_at IS NULL);
END
$$;

COMMENT ON FUNCTION latch._take_back_of_link(uuid) IS
  'Private. The live take-back that this mail links to, or null. Only a mail to the email of that sign-in has one.';
REVOKE ALL ON FUNCTION latch._take_back_of_link(uuid) FROM PUBLIC;
