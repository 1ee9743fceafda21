ALTER TABLE latch.accounts ADD COLUMN awaits_first_sign_in boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN latch.accounts.awaits_first_sign_in IS
  'Certain never to have signed in. False for an account that was imported or is older than this column, since it may '
  'have.';

-- Devices that exist take the first default, without a rewrite. Later ones take the second.
ALTER TABLE latch.devices ADD COLUMN signed_in boolean NOT NULL DEFAULT true;
ALTER TABLE latch.devices ALTER COLUMN signed_in SET DEFAULT false;
COMMENT ON COLUMN latch.devices.signed_in IS
  'It has held a session of latch serve. One that a mailed link made known has not yet. The gate does not read this.';

ALTER TABLE latch.mail ADD COLUMN sign_ins jsonb, ADD COLUMN sign_in_count integer;
COMMENT ON COLUMN latch.mail.sign_ins IS
  'What a new_browser mail lists: up to 10 objects with at, address and user_agent.';
COMMENT ON COLUMN latch.mail.sign_in_count IS 'How many sign-ins a new_browser mail stands for, listed or not.';

-- The JSON is passed as text, which keeps the Go struct of this result comparable.
ALTER TABLE latch.letter_result ADD COLUMN sign_ins text, ADD COLUMN sign_in_count integer;
