engine_sources += files(
  'closing.c', 'commit.c', 'compute.c', 'deferred.c', 'dry_run.c', 'endpoint.c', 'executor.c',
  'firing.c', 'issue.c', 'ledger.c', 'machine.c', 'perform.c', 'pipeline.c', 'ring.c', 'report.c',
  'run.c', 'salvage.c', 'sources.c', 'starvation.c', 'stopwatch.c', 'streams.c', 'timing.c',
  'trace.c',
)
