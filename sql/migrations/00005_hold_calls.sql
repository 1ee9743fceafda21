-- Lets sign-ins go on through the next migration, which renames the private functions and appends result columns.
--
-- PostgreSQL picks a function's body when the call starts. A call that then waited for the next migration's locks
-- would go on in its old body, ask for a function that is gone, and fail. So each public function that uses a private
-- one gets a first step: wait for those locks and, if the schema has changed meanwhile, start again in the new body.
-- The next migration replaces all of these functions, which removes the step.

-- +goose Up
SELECT pg_advisory_xact_lock(hashtext('latch migration'));

-- +goose StatementBegin
DO $migration$
DECLARE
  v_step CONSTANT text := $step$
BEGIN
  PERFORM set_config('lock_timeout', '4s', true);
  PERFORM FROM latch.policies LIMIT 0;
  PERFORM set_config('lock_timeout', '1s', true);
  IF latch.schema_version() <> 3 THEN
    %s;
  END IF;
%s;
END$step$;
  v_function record;
BEGIN
  FOR v_function IN
    SELECT p.prosrc, pg_get_functiondef(p.oid) AS definition, CASE
             -- The caller expects the columns that the result had when the call started.
             WHEN p.proretset THEN format('RETURN QUERY SELECT %s FROM %s f; RETURN', coalesce(result.columns, '*'), call)
             WHEN p.prorettype = 'void'::regtype THEN format('PERFORM %s; RETURN', call)
             ELSE format('RETURN %s', call) END AS start_again
    FROM pg_proc p,
         format('latch.%I(%s)', p.proname, (SELECT string_agg('$' || n, ', ') FROM generate_series(1, p.pronargs) n)) call,
         LATERAL (SELECT string_agg(format('f.%I', a.attname), ', ' ORDER BY a.attnum) AS columns
                  FROM pg_type t JOIN pg_attribute a ON a.attrelid = t.typrelid AND a.attnum > 0
                  WHERE t.oid = p.prorettype) result
    WHERE p.pronamespace = 'latch'::regnamespace AND p.prosecdef AND p.prorettype <> 'trigger'::regtype
      AND p.prosrc NOT LIKE '%latch.schema_version()%' -- It has the step already.
      AND EXISTS (SELECT FROM pg_proc private
                  WHERE private.pronamespace = p.pronamespace AND NOT private.prosecdef
                    AND strpos(p.prosrc, format('latch.%s(', private.proname)) > 0)
  LOOP
    EXECUTE replace(v_function.definition, v_function.prosrc, format(v_step, v_function.start_again, v_function.prosrc));
  END LOOP;
END
$migration$;
-- +goose StatementEnd
