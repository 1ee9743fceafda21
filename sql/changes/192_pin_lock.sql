ALTER TABLE latch.factors_result ADD COLUMN pin_locked boolean NOT NULL, ADD COLUMN pin_locked_until timestamptz;
COMMENT ON COLUMN latch.factors_result.pin_locked IS 'Whether even the right PIN is refused now.';
COMMENT ON COLUMN latch.factors_result.pin_locked_until IS 'When that ends. Null if waiting will not end it.';
