CREATE OR REPLACE FUNCTION latch._new_code(rules latch.policies, spelling text, code_kind text, code_id uuid)
RETURNS text
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_crockford CONSTANT text := '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
  v_random bytea := sha256(uuid_send(gen_random_uuid())); -- Hashed, because some of a UUID's bits are fixed.
  v_code text := '';
BEGIN
  FOR v_place IN 0..11 LOOP
    v_code := v_code || CASE WHEN v_place IN (4, 8) THEN '-' ELSE '' END
      || substr(v_crockford, 1 + get_byte(v_random, v_place) % 32, 1);
  END LOOP;
  INSERT INTO latch.codes (code_hash, id, created_at, kind, policy, login, login_key)
  VALUES (latch._code_hash(rules.name, spelling, v_code), code_id, clock_timestamp(), code_kind, rules.name, spelling,
          latch._login_key(spelling));
  RETURN v_code;
END
$$;

COMMENT ON FUNCTION latch._new_code(latch.policies, text, text, uuid) IS
  'Private. Makes a code of 60 random bits, such as K7QM-2XPD-9RTB. It checks no allowance.';
REVOKE ALL ON FUNCTION latch._new_code(latch.policies, text, text, uuid) FROM PUBLIC;
