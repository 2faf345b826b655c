engine_sources += files(
  'closing.c', 'commit.c', 'compute.c', 'connector.c', 'exchange.c', 'executor.c', 'feed.c',
  'issue.c', 'ledger.c', 'machine.c', 'perform.c', 'pipeline.c', 'put_off.c', 'rehearsal.c',
  'replay.c', 'report.c', 'run.c', 'salvage.c', 'starvation.c', 'stopwatch.c', 'streams.c',
  'timing.c', 'trace.c', 'turn.c',
)
