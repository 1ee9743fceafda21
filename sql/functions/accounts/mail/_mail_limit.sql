CREATE OR REPLACE FUNCTION latch._mail_limit(
  mail_kind text, email text, is_paced boolean, mail_id uuid DEFAULT NULL,
  OUT spent_until timestamptz, OUT is_notice boolean)
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named('mail');
  v_key text COLLATE "C" := latch._login_key(email);
  v_twin text COLLATE "C" := latch._twin_key(v_key);
  v_mailbox text COLLATE "C" := latch._mailbox_of(email);
  -- The policy as a rate: as many mails as start its first pause, in the time of its longest.
  v_share bigint := (SELECT min(n) FROM unnest(v_rules.delays) WITH ORDINALITY d (pause, n)
                     WHERE pause > '0' AND v_rules.enforced);
  v_pause interval := (SELECT max(pause) FROM unnest(v_rules.delays) pause);
  v_tags_share bigint := CASE WHEN strpos(v_mailbox, '+') > 0 THEN v_share END;
  v_links_share bigint := CASE WHEN NOT is_paced THEN v_share END;
  v_limit record;
  v_since timestamptz;
BEGIN
  FOR v_limit IN
    WITH listed (kinds, most, per, counts) AS (VALUES
      -- Mail to any address that someone names. What an account gets in its place counts too, or what is left of the
      -- share would reveal the account.
      ('{sign_up,already_registered}'::text[],             v_tags_share,  v_pause,    'mailbox'),
      ('{email_change,email_taken}',                       v_share,       v_pause,    'mailbox'),
      -- A link is held back only from someone who has their share of such links, so a stranger cannot use them up.
      ('{sign_up}',                                        v_links_share, v_pause,    'unused links'),
      ('{reset,reset_forced,already_registered,breached}', v_links_share, v_pause,    'unused links'),
      ('{unlock,lock_notice}',                             v_links_share, v_pause,    'unused links'),
      ('{invitation}',                                     1,             '1 minute', 'unused links'),
      -- A code has only the gate's allowance, below.
      ('{sign_in_code}',                                   NULL,          NULL,       'codes'))
    SELECT l.kinds, l.most, l.per, l.counts FROM listed l WHERE mail_kind = ANY (l.kinds)
    UNION ALL
    SELECT ARRAY[mail_kind], 5, '1 hour', 'notices'
    WHERE NOT EXISTS (SELECT FROM listed l WHERE mail_kind = ANY (l.kinds))
  LOOP
    is_notice := v_limit.counts = 'notices';
    CONTINUE WHEN v_limit.most IS NULL;
    PERFORM pg_advisory_xact_lock(
      hashtext('latch mail ' || v_limit.kinds::text),
      hashtext(CASE v_limit.counts WHEN 'mailbox' THEN v_mailbox ELSE least(v_key, v_twin) END));
    v_since := clock_timestamp() - v_limit.per;
    spent_until := greatest(spent_until, (
      SELECT b.queued_at + v_limit.per FROM latch.mailbox_log b JOIN latch.mail m ON m.id = b.id
      WHERE b.mailbox = v_mailbox AND b.queued_at > v_since AND m.kind = ANY (v_limit.kinds)
        AND (v_limit.counts = 'mailbox' OR m.email_key IN (v_key, v_twin))
        AND (v_limit.counts <> 'unused links' OR EXISTS (SELECT FROM latch.links l WHERE l.id = m.id))
        AND (m.kind, m.state) <> ('invitation', 'dead') -- An admin may try again at once.
      ORDER BY b.queued_at DESC OFFSET v_limit.most - 1 LIMIT 1));
  END LOOP;

  -- The gate limits codes, since apps mail them too. A right password has earned its code already.
  IF mail_kind = 'sign_in_code' AND NOT latch._code_was_granted(v_key, mail_id) THEN
    spent_until := 'infinity';
  ELSIF mail_kind = 'unlock' AND spent_until IS NULL THEN
    -- While the queue is behind, a second unlock mail to one person would only make everyone else wait longer.
    IF EXISTS (SELECT FROM latch.mail m WHERE m.email_key = v_key AND m.kind = 'unlock' AND m.state = 'queued')
       AND (SELECT min(m.due_at) FROM latch.mail m WHERE m.state = 'queued' AND m.kind = 'unlock')
           < clock_timestamp() - interval '10 seconds' THEN
      spent_until := 'infinity';
    ELSIF latch._grant_code_request(latch._policy_named('login'), email, mail_id) IS NULL THEN
      spent_until := 'infinity';
    END IF;
  END IF;
END
$$;

COMMENT ON FUNCTION latch._mail_limit(text, text, boolean, uuid) IS
  'Private. The limit of every kind of mail: until when this recipient has had enough, infinity if that is not known, '
  'or null. The answer holds until commit. A kind that is not listed is a notice. is_paced says that a pause or a '
  'quiet time already spaces this mail. An unlock mail that may go is granted its code, under mail_id.';
REVOKE ALL ON FUNCTION latch._mail_limit(text, text, boolean, uuid) FROM PUBLIC;
