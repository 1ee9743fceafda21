-- NOT VALID spares a scan. The rows that exist met the narrower constraint.
ALTER TABLE latch.links DROP CONSTRAINT purpose_is_known;
ALTER TABLE latch.links ADD CONSTRAINT purpose_is_known
  CHECK (purpose IN ('sign_up', 'reset', 'unlock', 'invite', 'email_change')) NOT VALID;
