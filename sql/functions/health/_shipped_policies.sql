CREATE OR REPLACE FUNCTION latch._shipped_policies()
RETURNS TABLE (
  name text, delays interval[], max_failures integer, rate_window interval, pair_limit integer, address_limit integer,
  reveals_wait boolean, max_devices integer, guessing_failures integer, stuffing_logins integer, stuffing_share numeric,
  message text)
LANGUAGE sql STABLE
BEGIN ATOMIC
  VALUES
    ('login', '{0,0,0,0,15 min}'::interval[], NULL, interval '15 min', 10, 100, false, 10, 10, 20, 0.25,
     'Invalid email or password. After {attempts}, sign-in is paused for {pause}.'),
    ('mail', '{0,0,1 hour}', NULL, '15 min', 10, 100, false, 0, NULL, NULL, NULL,
     'If mail can be sent to that address, it is on its way.'),
    ('pin', '{0,0,15 min}', NULL, '15 min', NULL, NULL, true, 0, 10, 20, 0.25,
     'Invalid PIN. After {attempts}, the PIN is paused for {pause}.'),
    ('recovery', '{0,0,0,0,15 min}', NULL, '15 min', NULL, NULL, true, 0, 10, 20, 0.25,
     'Invalid code. After {attempts}, recovery codes are paused for {pause}.'),
    ('totp', '{0,0,0,0,15 min}', 100, '15 min', NULL, NULL, true, 0, 10, 20, 0.25,
     'Invalid code. After {attempts}, codes are paused for {pause}.');
END;

COMMENT ON FUNCTION latch._shipped_policies() IS
  'Private. The limits of the policies that Latch ships with, for doctor to compare with and to restore.';
REVOKE ALL ON FUNCTION latch._shipped_policies() FROM PUBLIC;
