-- NOT VALID spares a scan. The functions that wrote the rows that exist made the same check.
ALTER TABLE latch.mail ADD CONSTRAINT return_to_is_at_most_2048_bytes CHECK (octet_length(return_to) <= 2048) NOT VALID;
