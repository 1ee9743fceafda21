CREATE OR REPLACE FUNCTION latch._may_mail_link(
  rules latch.policies, claim latch.claim_result, recipient_key text, link_purpose text, signing_up boolean)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_key text COLLATE "C" := recipient_key;
  v_name text COLLATE "C" := split_part(split_part(recipient_key, '@', 1), '+', 1);
  v_tagged boolean := signing_up AND split_part(recipient_key, '@', 1) <> v_name;
  v_domains text[];
  -- The policy as a rate: as many mails as start its first pause, in the time of its longest.
  v_share bigint := (SELECT min(n) FROM unnest(rules.delays) WITH ORDINALITY d (pause, n) WHERE pause > '0');
  v_since timestamptz := clock_timestamp() - (SELECT max(pause) FROM unnest(rules.delays) pause);
BEGIN
  IF claim.outcome NOT IN ('compare', 'locked') OR NOT rules.enforced OR v_share IS NULL THEN
    RETURN claim.compare;
  END IF;
  v_domains := ARRAY[split_part(v_key, '@', 2), split_part(latch._twin_key(v_key), '@', 2)];
  PERFORM pg_advisory_xact_lock(hashtext('latch mailbox'), hashtext(v_name || least(v_domains[1], v_domains[2])));

  -- All +tags of a mailbox have one share of sign-up mail. The bare address is left out, so that nobody can keep
  -- it from signing up. Mail to existing accounts counts too, or what is left of the share would reveal them.
  IF v_tagged AND v_share <= (
    SELECT count(*) FROM latch.mail m
    WHERE m.kind IN ('sign_up', 'already_registered') AND strpos(m.email_key, '+') > 0 AND m.queued_at > v_since
      AND split_part(m.email_key, '+', 1) = v_name AND split_part(m.email_key, '@', 2) = ANY (v_domains)) THEN
    RETURN false;
  END IF;

  -- While the queue is behind, a second unlock mail to one person would only make everyone else wait longer.
  IF link_purpose = 'unlock'
     AND EXISTS (SELECT FROM latch.mail m WHERE m.email_key = v_key AND m.kind = 'unlock' AND m.state = 'queued')
     AND (SELECT min(m.due_at) FROM latch.mail m WHERE m.state = 'queued' AND m.kind = 'unlock')
         < clock_timestamp() - interval '10 seconds' THEN
    RETURN false;
  END IF;

  -- A pause holds a link back only if the recipient has had their share for this purpose. Requests that mailed
  -- nothing, or a link for something else, then keep nobody from the link that they need.
  RETURN claim.compare OR v_share > (
    SELECT count(*) FROM latch.mail m LEFT JOIN latch.links l ON l.id = m.id
    WHERE m.email_key IN (v_key, latch._twin_key(v_key)) AND m.queued_at > v_since
      -- Each request for a change of email ends the last link, so its mails are counted by their kind.
      AND (l.purpose = link_purpose OR link_purpose = 'email_change' AND m.kind IN ('email_change', 'email_taken')));
END
$$;

COMMENT ON FUNCTION latch._may_mail_link(latch.policies, latch.claim_result, text, text, boolean) IS
  'Private. Whether a counted request is mailed. It changes no counter, so no reply can depend on it.';
REVOKE ALL ON FUNCTION latch._may_mail_link(latch.policies, latch.claim_result, text, text, boolean) FROM PUBLIC;
