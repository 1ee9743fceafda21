-- Doctor compares the version table with the schema, and runs as any of these roles.
-- The table is absent if goose was run without -table.
DO $$
BEGIN
  IF to_regclass('public.latch_goose_version') IS NOT NULL THEN
    GRANT SELECT ON public.latch_goose_version TO latch_monitor, latch_support, latch_admin;
  END IF;
END
$$;
