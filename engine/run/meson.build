engine_sources += files(
  'closing.c', 'commit.c', 'compute.c', 'connector.c', 'deferred.c', 'dry_run.c', 'exchange.c',
  'executor.c', 'feed.c', 'firing.c', 'issue.c', 'ledger.c', 'machine.c', 'perform.c', 'pipeline.c',
  'replay.c', 'report.c', 'run.c', 'salvage.c', 'starvation.c', 'stopwatch.c', 'streams.c',
  'timing.c', 'trace.c',
)
