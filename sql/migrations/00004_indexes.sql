-- Builds indexes on tables that may be large, while sign-ins go on. After an interruption, run it again.

-- +goose NO TRANSACTION
-- +goose Up
-- A concurrent build waits for every older statement, even one that is only queuing for a lock. So builders have a
-- lock of their own, and poll for it: a second migrator that queued for a lock held here would deadlock with the build.
-- +goose StatementBegin
DO $$
BEGIN
  WHILE NOT pg_try_advisory_lock(hashtext('latch index build')) LOOP
    PERFORM pg_sleep(0.2);
    COMMIT;
  END LOOP;
END
$$;
-- +goose StatementEnd

-- A build would wait for open transactions in silence and without limit. Wait here instead, and name them.
-- +goose StatementBegin
DO $$
DECLARE
  v_began CONSTANT timestamptz := clock_timestamp();
  v_open text[];
  v_holders text;
  v_told text;
BEGIN
  LOOP
    PERFORM pg_stat_clear_snapshot();
    SELECT array_agg(l.virtualxid),
           string_agg(format('process %s (user %s, application %L)', a.pid, a.usename, a.application_name), ', ')
    INTO v_open, v_holders
    FROM pg_locks l JOIN pg_stat_activity a ON a.pid = l.pid
    WHERE l.locktype = 'virtualxid' AND l.granted AND (v_open IS NULL OR l.virtualxid = ANY (v_open))
      AND a.datname = current_database() AND a.pid <> pg_backend_pid() AND a.usename IS NOT NULL
      AND (a.backend_xmin IS NOT NULL OR a.backend_xid IS NOT NULL);
    EXIT WHEN v_open IS NULL;

    IF clock_timestamp() > v_began + interval '5 minutes' THEN
      RAISE lock_not_available USING
        MESSAGE = 'gave up after 5 minutes of waiting for the transaction of ' || v_holders,
        HINT = 'Let that transaction end, or end it with pg_terminate_backend, and migrate again.';
    ELSIF clock_timestamp() > v_began + interval '1 second' AND v_holders IS DISTINCT FROM v_told THEN
      RAISE NOTICE 'waiting for the transaction of %', v_holders;
      v_told := v_holders;
    END IF;
    PERFORM pg_sleep(0.05);
  END LOOP;
END
$$;
-- +goose StatementEnd

SET client_min_messages = warning;

-- An interrupted build leaves one invalid index, which IF NOT EXISTS would keep. A block cannot drop it without
-- stopping claims, so it is renamed for the statement that follows. The list names every index of this file.
-- +goose StatementBegin
DO $$
DECLARE
  v_index regclass;
BEGIN
  FOR v_index IN
    SELECT c.oid FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
    WHERE NOT i.indisvalid AND c.relnamespace = 'latch'::regnamespace AND c.relname IN (
      'attempt_log_by_login',
      'admin_actions_by_login',
      'admin_actions_by_time',
      'sessions_by_account_and_age',
      'challenges_by_expiry',
      'pending_sign_ins_by_expiry',
      'totp_enrolments_by_expiry',
      'queued_mail_by_kind',
      'sign_up_mail_to_tags',
      'finished_mail_by_age',
      'dead_mail')
  LOOP
    EXECUTE format('ALTER INDEX %s RENAME TO unfinished_index', v_index);
  END LOOP;
END
$$;
-- +goose StatementEnd
DROP INDEX CONCURRENTLY IF EXISTS latch.unfinished_index;

-- Every claim pays for an index on attempt_log. Budgets and quotas get none, so that their updates stay HOT.
CREATE INDEX CONCURRENTLY IF NOT EXISTS attempt_log_by_login ON latch.attempt_log (login_key, at);
CREATE INDEX CONCURRENTLY IF NOT EXISTS admin_actions_by_login ON latch.admin_actions (login_key)
  WHERE login IS NOT NULL;
CREATE INDEX CONCURRENTLY IF NOT EXISTS admin_actions_by_time ON latch.admin_actions (at);
CREATE INDEX CONCURRENTLY IF NOT EXISTS sessions_by_account_and_age ON latch.sessions (account_id, created_at);
DROP INDEX CONCURRENTLY IF EXISTS latch.sessions_by_account;
CREATE INDEX CONCURRENTLY IF NOT EXISTS challenges_by_expiry ON latch.challenges (expires_at);
CREATE INDEX CONCURRENTLY IF NOT EXISTS pending_sign_ins_by_expiry ON latch.pending_sign_ins (expires_at);
CREATE INDEX CONCURRENTLY IF NOT EXISTS totp_enrolments_by_expiry ON latch.totp_enrolments (expires_at);
CREATE INDEX CONCURRENTLY IF NOT EXISTS queued_mail_by_kind ON latch.mail (kind, due_at) WHERE state = 'queued';
DROP INDEX CONCURRENTLY IF EXISTS latch.mail_to_send;
CREATE INDEX CONCURRENTLY IF NOT EXISTS sign_up_mail_to_tags
  ON latch.mail (split_part(email_key, '+', 1), split_part(email_key, '@', 2), queued_at)
  WHERE kind IN ('sign_up', 'already_registered') AND strpos(email_key, '+') > 0;
CREATE INDEX CONCURRENTLY IF NOT EXISTS finished_mail_by_age ON latch.mail (due_at) WHERE state <> 'queued';
CREATE INDEX CONCURRENTLY IF NOT EXISTS dead_mail ON latch.mail (due_at) WHERE state = 'dead';

RESET client_min_messages;
-- +goose StatementBegin
DO $$ BEGIN PERFORM pg_advisory_unlock(hashtext('latch index build')); END $$;
-- +goose StatementEnd
