CREATE TABLE latch.prune_runs (
  layer        text PRIMARY KEY,
  pass         integer NOT NULL DEFAULT 0,
  horizon      timestamptz,
  called_at    timestamptz,
  budgets_from tid,
  quotas_from  tid
);
COMMENT ON TABLE latch.prune_runs IS
  'Private. How far a loop of calls that prune a layer has got. pass is 1 or 2, or 0 between runs. A pass removes '
  'what had expired at its horizon. A position is the last row that it has read, and null once it has read them all.';
INSERT INTO latch.prune_runs (layer) VALUES ('gate'), ('accounts');
