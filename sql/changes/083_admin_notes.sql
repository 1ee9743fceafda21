ALTER TABLE latch.admin_actions ADD COLUMN reason text, ADD COLUMN operator text;
