ALTER TABLE latch.devices ADD COLUMN offered boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN latch.devices.offered IS
  'It was made by offer_device, for a client that may keep no cookies. That matters only until it is presented.';
